#include "analysis/study/fault_flags.h"

#include "analysis/study/fault_kinds.h"
#include "model/fabric/naming.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

std::unique_ptr<Cluster> two_stripes(std::string_view more = "") {
  return cluster_of("count: 8, gpus: 2, nics: 2, nic_speed: 400G",
                    fmt::format("switch: {{ports: 8, speed: 400G}}{}", more));
}

std::vector<std::string> ports_down(const Cluster& cluster, const std::vector<Text>& failed) {
  const Conditions conditions = read_conditions(cluster, {failed});
  std::vector<std::string> names;
  for (const LinkId link : cluster.fabric.links.ids()) {
    if (!conditions.is_up(link)) {
      names.push_back(device_and_port(cluster.fabric, upward(link)));
    }
  }
  return names;
}

TEST(FaultFlags, ALinkGoesByEitherEnd) {
  const auto cluster = two_stripes();
  for (const char* name : {"gpu002:nic0", "leaf01:swp2", "Link = LEAF01:swp2", "nic=gpu002:nic0@0",
                           "leaf01:swp2@0us"}) {
    EXPECT_THAT(ports_down(*cluster, {{name}}), ElementsAre("gpu002:nic0")) << name;
  }
}

TEST(FaultFlags, ANicTakesEveryPlaneAndALinkOnlyOne) {
  const auto cluster = two_stripes(", planes: 2");
  EXPECT_THAT(ports_down(*cluster, {{"nic=gpu001:nic1p0"}}),
              ElementsAre("gpu001:nic1p0", "gpu001:nic1p1"));
  EXPECT_THAT(ports_down(*cluster, {{"gpu001:nic1p0"}}), ElementsAre("gpu001:nic1p0"));
}

TEST(FaultFlags, ATwinPortTransceiverTakesBothItsLinks) {
  const auto cluster =
      cluster_of("count: 8, gpus: 2, nics: 2, nic_speed: 400G", "switch: {ports: 8, speed: 800G}");
  EXPECT_EQ(ports_down(*cluster, {{"transceiver=leaf01:swp1s0"}}).size(), 2);
}

TEST(FaultFlags, ARackIsDarkOnlyWithAllItsFeeds) {
  const auto cluster = two_stripes();
  FaultKinds kinds(*cluster);
  const Plant& plant = kinds.plant();
  const Rack& rack = plant.racks[plant.mounts[DeviceId{0}].rack];
  std::vector<Text> feeds;
  for (const FeedId feed : rack.feeds) {
    EXPECT_TRUE(read_conditions(*cluster, {feeds}).is_up(GpuId{0}));
    feeds.push_back({"feed=" + plant.feeds[feed]});
  }
  EXPECT_FALSE(read_conditions(*cluster, {feeds}).is_up(GpuId{0}));
  EXPECT_FALSE(read_conditions(*cluster, {{{"rack=" + rack.name}}}).is_up(GpuId{0}));
}

TEST(FaultFlags, EveryInstanceIsFoundByItsOwnName) {
  const std::array clusters{two_stripes(", planes: 2"),
                            cluster_of("count: 4, gpus: 4, nic_speed: 400G", "topology: torus")};
  for (const auto& cluster : clusters) {
    FaultKinds kinds(*cluster);
    for (const std::string& name : kinds.names()) {
      const FaultKind kind = kinds.kind(name);
      for (std::size_t i = 0; i < kind.count; i += 3) {
        const std::string flag = name + '=' + kind.name_of(i);
        Conditions expected;
        kind.fault_of(i).apply(cluster->fabric, expected);
        const Conditions read = read_conditions(*cluster, {{{flag}}});
        for (const LinkId link : cluster->fabric.links.ids()) {
          ASSERT_EQ(read.is_up(link), expected.is_up(link)) << flag;
        }
      }
    }
  }
}

TEST(FaultFlags, SlowScalesTheRate) {
  const auto cluster = two_stripes();
  const Conditions conditions = read_conditions(*cluster, {.slowed = {{"gpu001:nic0=25%"}}});
  EXPECT_EQ(conditions.rate(cluster->fabric, LinkId{0}), gbps(100));
  EXPECT_EQ(conditions.rate(cluster->fabric, LinkId{1}), gbps(400));
}

TEST(FaultFlags, MistakesGetTheirCauseAndAFix) {
  const auto cluster = two_stripes();
  const auto failing = [&](const char* text) {
    return error_of([&] { read_conditions(*cluster, {{{text, {"--fail"}}}}); });
  };
  EXPECT_THAT(failing("spin01"), AllOf(HasSubstr("--fail"), HasSubstr("nearest is spine01")));
  EXPECT_THAT(failing("leaf01:sw3"), HasSubstr("nearest is leaf01:swp3"));
  EXPECT_THAT(failing("spline=spine01"), HasSubstr("nearest is spine"));
  EXPECT_THAT(failing("spine=leaf01"), HasSubstr("no spine named"));
  EXPECT_THAT(failing("pod=0"), HasSubstr("has no pod"));
  EXPECT_THAT(failing("link=leaf01"), HasSubstr("leaf01:swp1"));
  EXPECT_THAT(failing("nic=leaf01:swp1"), HasSubstr("not a port of a NIC"));
  EXPECT_THAT(failing("gpu=16"), HasSubstr("15"));
  EXPECT_THAT(failing("spine01@5ms"), HasSubstr("the whole run"));
  for (const char* text : {"", "=", "@", ":", "gpu=", "link=:"}) {
    EXPECT_NE(failing(text), "no error") << text;
  }
  for (const char* text : {"spine01", "spine01=0%", "spine01=150%", "spine01=half", "gpu=0=50%"}) {
    EXPECT_NE(error_of([&] { read_conditions(*cluster, {.slowed = {{text}}}); }), "no error");
  }
}

}  // namespace
}  // namespace railfab
