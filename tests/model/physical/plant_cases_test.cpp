#include "model/physical/long_hauls.h"
#include "model/physical/planned.h"
#include "support/errors.h"

namespace railfab {
namespace {

using ::testing::Pair;

constexpr auto kPlainSwitch = "switch: {ports: 64, speed: 400G}";

// One rack of two 8 U servers and a 1 U switch. Ports are 4, 12 and 47.5 units up, so with 0.5 m of
// slack the runs are 2.43 m and 2.08 m.
TEST(PlantCases, OneRackByHand) {
  const Planned one("count: 2", kPlainSwitch,
                    "site: {switch_placement: top-of-rack, years: 2, pue: 1.5, spares: 10%}");
  EXPECT_EQ(one.place_of("gpu001"), "R01-01:1");
  EXPECT_EQ(one.place_of("gpu002"), "R01-01:9");
  EXPECT_EQ(one.place_of("leaf01"), "R01-01:48");
  EXPECT_THAT(one.quantities(PartKind::cable), ElementsAre(Pair("dac-400g-2.5m", 16)));
  EXPECT_EQ(one.plant.delay(LinkId{0}), Duration{12'626});

  const PlantTotals& totals = one.plant.totals;
  const double cost = 75'000 + 16 * 1500 + (16 + 2) * (2 * 30 + 2.5 * 20);
  const double watts = 470 + 16 * 25 + 16 * 0.1;
  EXPECT_DOUBLE_EQ(totals.network_cost.count, cost);
  EXPECT_DOUBLE_EQ(totals.network_power.count, watts);
  EXPECT_NEAR(totals.network_cost_of_ownership().count,
              cost * 1.2 + watts / 1e3 * 1.5 * 2 * 8766 * 0.10, 1e-6);
  EXPECT_TRUE(totals.has_placeholder_prices);
}

TEST(PlantCases, TheBillListsCablesFromShortToLong) {
  const Planned planned("count: 4", kPlainSwitch,
                        "site: {switch_placement: top-of-rack, rack_kw: 60}");
  std::vector<std::string> cables;
  for (const Part& part : planned.plant.parts) {
    if (part.name.starts_with("dac-")) {
      cables.push_back(part.name);
    }
  }
  EXPECT_THAT(cables, ElementsAre("dac-400g-1.5m", "dac-400g-2m", "dac-400g-2.5m"));
}

TEST(PlantCases, EachLimitDecidesTheServersInARack) {
  const auto servers_in_first_rack = [](const char* limits) {
    const Planned planned("count: 8, model: dgx-h100", kPlainSwitch,
                          fmt::format("site: {{{}}}", limits));
    return planned.plant.racks[RackId{0}].units / 8;
  };
  EXPECT_EQ(servers_in_first_rack(""), 6);
  EXPECT_EQ(servers_in_first_rack("rack_units: 42U"), 5);
  EXPECT_EQ(servers_in_first_rack("rack_kw: 40.8"), 4);
  EXPECT_EQ(servers_in_first_rack("rack_kw: 35"), 3);
  EXPECT_EQ(servers_in_first_rack("rack_kw: 35, cooling_kw: 25kW"), 2);
}

TEST(PlantCases, SwitchesStandWhereTheSiteSays) {
  const auto leaf_place = [](const char* placement) {
    return Planned("count: 8, per_rack: 2", kPlainSwitch,
                   fmt::format("site: {{switch_placement: {}}}", placement))
        .place_of("leaf01");
  };
  EXPECT_EQ(leaf_place("top-of-rack"), "R01-03:48");
  EXPECT_EQ(leaf_place("middle-of-row"), "R01-03:48");
  EXPECT_EQ(leaf_place("end-of-row"), "R01-05:48");
}

TEST(PlantCases, ALimitThatCannotBeMetSaysWhatWould) {
  EXPECT_THAT(error_of<InfeasibleError>([] {
                Planned("count: 4, model: dgx-b200", kPlainSwitch, "site: {rack_kw: 12}");
              }),
              AllOf(HasSubstr("spec.yaml:3:"), HasSubstr("raise it to 14.3")));
  EXPECT_THAT(error_of<InfeasibleError>([] {
                Planned("count: 18, model: gb200-nvl72", kPlainSwitch, "site: {rack_kw: 35}");
              }),
              AllOf(HasSubstr("120 kW"), HasSubstr("servers.per_rack to 5")));
  EXPECT_THAT(
      error_of<InfeasibleError>([] { Planned("count: 64", kPlainSwitch, "site: {media: [dac]}"); }),
      AllOf(HasSubstr("none of the allowed media"), HasSubstr("multimode")));
}

TEST(PlantCases, AnNvl72DomainIsOneRack) {
  for (const auto* servers :
       {"count: 54, model: gb200-nvl72", "count: 54, gpus: 4, scale_up: {gpus: 72}"}) {
    const Planned planned(servers, "switch: sn5600");
    for (int server = 1; server < 54; ++server) {
      EXPECT_EQ(planned.plant.mounts[id_at<DeviceId>(server)].rack ==
                    planned.plant.mounts[id_at<DeviceId>(server - 1)].rack,
                server % 18 != 0)
          << servers << ' ' << server;
    }
  }
}

// 32 servers have 4 cages each, and 8 leaves and 4 spines have 32.
TEST(PlantCases, ATwinPortModuleServesTwoRails) {
  const Planned pod("count: 32, model: dgx-h100", "preset: quantum-2, media: multimode");
  EXPECT_THAT(
      pod.quantities(PartKind::transceiver),
      ElementsAre(Pair("multimode-2x400g-finned", 12 * 32), Pair("multimode-2x400g-flat", 128)));
  EXPECT_EQ(pod.plant.cables.size(), 512);
  EXPECT_THAT(pod.plant.arcs_sharing_cage(upward(LinkId{2})),
              ElementsAre(upward(LinkId{2}), upward(LinkId{3})));
}

TEST(PlantCases, ABreakoutIsOneCable) {
  const auto* backend = "topology: fat-tree, switch: sn5600";
  const Planned copper("count: 1, nic_speed: 200G", backend,
                       "site: {switch_placement: top-of-rack}");
  EXPECT_THAT(copper.quantities(PartKind::cable), ElementsAre(Pair("dac-800g-4x200g-2.5m", 2)));

  const Planned optics("count: 1, nic_speed: 200G", backend,
                       "site: {switch_placement: top-of-rack, media: multimode}");
  EXPECT_THAT(optics.quantities(PartKind::fibre), ElementsAre(Pair("multimode-mpo-1x2-2.5m", 4)));
  EXPECT_THAT(optics.quantities(PartKind::transceiver),
              ElementsAre(Pair("multimode-200g", 8), Pair("multimode-2x400g-finned", 2)));
}

// Each NIC's two connectors carry 4 planes, and each of a switch's carries 4 NICs.
TEST(PlantCases, PlanesGoThroughShuffleBoxes) {
  const Planned planes("count: 8, nic_speed: 800G",
                       "topology: fat-tree, planes: 8, switch: sn5640");
  EXPECT_EQ(planes.fabric.links.size(), 512);
  EXPECT_EQ(planes.plant.cables.size(), 128);
  EXPECT_EQ(planes.plant.cages.size(), 64 + 8 * 8);
  EXPECT_THAT(planes.quantities(PartKind::shuffle_box), ElementsAre(Pair("shuffle-box", 4)));
}

TEST(PlantCases, PricesAndOptionsDecideTheMedium) {
  const auto medium = [](const char* backend, const char* rest) {
    const Planned planned("count: 1, nics: 1, nic_speed: 800G", backend, rest);
    return planned.spec.supplies.media[planned.plant.cables[CableId{0}].medium].name;
  };
  EXPECT_EQ(medium("switch: sn5600", "site: {switch_placement: top-of-rack}"), "dac");
  EXPECT_EQ(medium("switch: sn5600", ""), "acc");
  EXPECT_EQ(medium("switch: sn5600", "catalog: {prices: {acc-800g-4m: 9000}}"), "aec");
  EXPECT_EQ(medium("switch: sn5600", "site: {slack: 20m, stock_lengths: [60m]}"), "dr-100m");
  EXPECT_EQ(medium("switch: sn5600", "site: {stock_lengths: [60m], media: [standard, lpo]}"),
            "lpo");
  // 200G lanes have no multimode.
  EXPECT_EQ(medium("switch: sn5600", "site: {stock_lengths: [40m]}"), "multimode");
  EXPECT_EQ(medium("technology: infiniband, switch: q3400", "site: {stock_lengths: [40m]}"),
            "dr-100m");
}

TEST(PlantCases, HeadroomIs505BytesAMetreAt400G) {
  EXPECT_EQ(port_headroom(Technology::ethernet, gbps(400), Metres{}).count, 2 * 4178 + 57'920);
  EXPECT_EQ(port_headroom(Technology::infiniband, gbps(400), Metres{1000}).count,
            2 * 4178 + 505'050);
}

TEST(PlantCases, FarSitesAreHallsThatNeedBuffer) {
  const auto sites = [](const char* distance) {
    return Planned("count: 64",
                   fmt::format("{}, sites: {{count: 2, distance: {}}}", kPlainSwitch, distance));
  };
  const Planned far = sites("80km");
  ASSERT_EQ(far.plant.long_hauls.size(), 1);
  EXPECT_EQ(far.plant.long_hauls[0].length, Metres{40'000});
  EXPECT_EQ(far.plant.racks[far.plant.mounts[DeviceId{63}].rack].hall, 1);
  EXPECT_TRUE(far.warns_of("small_buffer"));
  EXPECT_FALSE(sites("1km").warns_of("small_buffer"));
}

TEST(PlantCases, ExtremeHardwareNeedsNoSite) {
  EXPECT_NO_THROW(
      Planned("count: 3, gpus: 128, nic_speed: 100T", "switch: {ports: 8192, speed: 100T}"));
  EXPECT_NO_THROW(Planned("count: 3, gpus: 1, nic_speed: 100M", "switch: {ports: 4, speed: 100M}"));
  EXPECT_NO_THROW(Planned("count: 3, units: 100, per_rack: 100", kPlainSwitch));
  EXPECT_NO_THROW(Planned("count: 1, gpus: 1", "topology: torus"));
  EXPECT_NO_THROW(Planned("count: 64, nic_speed: 800G",
                          "planes: 8, switch: sn5640, sites: {count: 2, distance: 10000km}",
                          "storage: {switch: sn5600}"));
}

}  // namespace
}  // namespace railfab
