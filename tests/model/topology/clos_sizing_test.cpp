#include <fmt/format.h>

#include <map>

#include "model/fabric/summary.h"
#include "model/topology/topology.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

Fabric sized(const std::string& servers, const std::string& backend = "") {
  Warnings ignored;
  const auto* usual = backend.starts_with("switch") ? "" : "switch: {ports: 64, speed: 400G}, ";
  return build_fabric(spec_of(servers, usual + backend), ignored);
}

/// For each tier, "switches:downlinks/uplinks".
std::string tier_counts(const Fabric& fabric) {
  std::vector<std::string> tiers;
  for (const TierSummary& tier : summarize(fabric, kBackend).tiers) {
    tiers.push_back(fmt::format("{}:{}/{}", tier.switches, tier.down.count, tier.up.count));
  }
  return fmt::format("{}", fmt::join(tiers, " "));
}

TEST(ClosSizing, CountsFollowTheRules) {
  for (const auto& [servers, backend, counts] : {
           std::tuple{"count: 32", "", "8:256/256 4:256/0"},
           {"count: 32", "topology: fat-tree", "8:256/256 4:256/0"},
           {"count: 64", "", "16:512/512 8:512/0"},
           {"count: 256", "", "64:2048/2048 32:2048/0"},
           {"count: 512", "", "128:4096/4096 128:4096/4096 64:4096/0"},
           {"count: 32, nics: 4", "", "4:128/128 2:128/0"},
           // A leaf uses the largest multiple of d + u ports.
           {"count: 48", "oversubscription: 3:1", "8:384/128 2:128/0"},
           {"count: 42", "oversubscription: 2:1", "8:336/168 3:168/0"},
           // Part-filled leaves get all their uplinks, and 12 spines do not divide 32.
           {"count: 65", "", "24:520/768 16:768/0"},
           // One spine would have the ports.
           {"count: 56", "oversubscription: 7:1", "8:448/64 2:64/0"},
           {"count: 56", "oversubscription: 7:1, min_spines: 1", "8:448/64 1:64/0"},
           {"count: 32", "min_spines: 5", "8:256/256 8:256/0"},
           {"count: 32", "spines: 16", "8:256/256 16:256/0"},
           {"count: 32", "servers_per_leaf: 16, uplinks: 8", "16:256/128 2:128/0"},
           // A part-filled pod has all its spines; three pods need core groups of 2.
           {"count: 257", "", "72:2056/2304 96:2304/3072 64:3072/0"},
           {"count: 512", "oversubscription: [1:1, 3:1]", "128:4096/4096 96:4096/1536 32:1536/0"},
           {"count: 128", "servers_per_pod: 64", "32:1024/1024 64:1024/2048 32:2048/0"},
           {"count: 32, nics: 1", "switch: {ports: 4, speed: 400G}, tiers: 4",
            "16:32/32 16:32/32 16:32/32 8:32/0"},
           // One switch, unless a key says otherwise.
           {"count: 8", "", "1:64/0"},
           {"count: 8", "rails_per_leaf: 4", "2:64/64 2:64/0"},
           {"count: 8", "tiers: 2", "8:64/256 4:256/0"},
           {"count: 8, max_count: 64", "", "8:64/256 8:256/0"},
           {"count: 32", "planes: 4", "4:1024/0"},
           // Ports break out for NICs, and between switches only to save a tier.
           {"count: 64, nic_speed: 200G", "", "8:512/256 4:256/0"},
           {"count: 512, nic_speed: 200G", "", "64:4096/2048 32:2048/0"},
           {"count: 1024, nic_speed: 200G", "", "128:8192/8192 64:8192/0"},
       }) {
    EXPECT_EQ(tier_counts(sized(servers, backend)), counts) << servers << "; " << backend;
  }
}

TEST(ClosSizing, RatiosAndCapacityAreOfBandwidth) {
  const auto summary = [](const char* servers, const char* backend) {
    return summarize(sized(servers, backend), kBackend);
  };
  EXPECT_EQ(summary("count: 32, nics: 4", "").injection, gbps(51'200));
  EXPECT_EQ(summary("count: 32", "planes: 4").tiers[0].down.fastest, gbps(100));
  EXPECT_EQ(summary("count: 48", "oversubscription: 3:1").tiers[0].oversubscription, 3);
  EXPECT_EQ(summary("count: 64, nic_speed: 200G", "").tiers[0].oversubscription, 1);
  EXPECT_EQ(summary("count: 16", "").tiers[0].oversubscription, 0.5);
}

TEST(ClosSizing, ServersFillLeavesInRankOrder) {
  const Fabric fabric = sized("count: 40");
  for (const auto& [rank, place] : {std::pair{0U, "leaf01 0"},
                                    {7U, "leaf08 0"},
                                    {9U, "leaf02 1"},
                                    {255U, "leaf08 31"},
                                    {256U, "leaf09 0"}}) {
    const Endpoint& port =
        fabric.links[fabric.nics[fabric.nics_of(GpuId{rank}).first].links.first].b;
    EXPECT_EQ(fmt::format("{} {}", fabric.devices[port.device].name, port.port), place);
  }
}

TEST(ClosSizing, SpineIOfEveryPodJoinsCoreGroupIEvenly) {
  const Fabric fabric = sized("count: 512");
  std::map<std::pair<DeviceId, DeviceId>, int> parallel;
  for (const Link& link : fabric.links) {
    ++parallel[{link.a.device, link.b.device}];
  }
  for (const auto& [ends, links] : parallel) {
    const Device& lower = fabric.devices[ends.first];
    ASSERT_EQ(links, lower.tier == 2 ? 16 : 1) << lower.name;
    if (lower.tier == 2) {
      ASSERT_EQ(fabric.devices[ends.second].slot / 2, lower.slot % 32) << lower.name;
    }
  }
}

TEST(ClosSizing, InfeasibleSpecsNameTheLimitAndWhatFits) {
  struct Case {
    const char* servers;
    const char* backend;
    const char* cause;
    const char* fix;
  };
  for (const Case& row : {
           Case{"count: 257", "tiers: 2",
                "each spine must reach 72 leaves, and it has 64 downlinks",
                "use at most 256 servers, 'tiers: 3' or switches with 128 ports"},
           {"count: 8193", "", "each core must reach 65 pods", "at most 8,192 servers, 'tiers: 4'"},
           {"count: 9", "tiers: 1", "one switch takes 64 NIC links",
            "at most 8 servers, 'tiers: 2'"},
           {"count: 5", "switch: {ports: 8, speed: 400G}", "a pod of 1 stripe takes 8 downlinks",
            "at most 4 servers"},
           {"count: 32", "oversubscription: '64:1'", "takes at least 65 ports", R"("63:1")"},
           {"count: 32", "oversubscription: '1.01:1'", "takes at least 201 ports",
            R"("1:1" (1) or "32:31")"},
           {"count: 32", "spines: 2", "need at least 4", "4, 8, 16 or 32"},
           {"count: 32", "spines: 6", "cannot be shared equally", "4, 8, 16 or 32"},
           {"count: 32, nic_speed: 800G", "", "does not fit the switch's 400G ports", "planes"},
           {"count: 32, nic_speed: 50G", "switch: sn5600", "no 50G breakout", "200G or 100G"},
           {"count: 32", "switch: qm9700", "an infiniband switch", "technology: infiniband"},
       }) {
    EXPECT_THAT(error_of<InfeasibleError>([&] { sized(row.servers, row.backend); }),
                AllOf(HasSubstr(row.cause), HasSubstr(row.fix)));
  }
}

}  // namespace
}  // namespace railfab
