#include <map>

#include "model/fabric/summary.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

std::vector<int> switches_by_tier(const Fabric& fabric, NetworkId network = kBackend) {
  std::vector<int> counts;
  for (const TierSummary& tier : summarize(fabric, network).tiers) {
    counts.push_back(tier.switches);
  }
  return counts;
}

TEST(Shapes, ClosVariantsHaveTheirCounts) {
  const std::string k64 = "switch: {ports: 64, speed: 400G}";
  for (const auto& [servers, backend, counts] :
       std::vector<std::tuple<std::string, std::string, std::vector<int>>>{
           {"count: 4096", k64, {1024, 1024, 512}},
           {"count: 32", "rails_per_leaf: 4, " + k64, {8, 4}},
           {"count: 32, nic_ports: 2", k64, {16, 8}},
           {"count: 64", "topology: rail-only, " + k64, {8}},
           {"count: 65", "topology: rail-only, " + k64, {24, 16}},
           {"count: 60", "topology: rail-only, thin_spine: 15:1, " + k64, {8, 2}},
           {"count: 32", "switch: sn5600", {8, 4}},
           {"count: 16, nics: 1, nic_speed: 1G",
            "topology: fat-tree, tiers: 2, servers_per_leaf: 4, uplinks: 2, switch: {ports: 6, "
            "speed: 100G}",
            {4, 2}},
           {"count: 512", "uplink_speed: 400G, switch: sn5600", {64, 32}},
           {"count: 64", "zones: {count: 2, oversubscription: 3:1}, " + k64, {16, 16, 8}},
       }) {
    EXPECT_EQ(switches_by_tier(cluster_of(servers, backend)->fabric), counts)
        << servers << ", " << backend;
  }
}

TEST(Shapes, ThePortBudgetAddsUp) {
  const auto cluster =
      cluster_of("count: 20, max_count: 48",
                 "oversubscription: 3:1, switch: {ports: 66, speed: 400G, reserved_ports: 2}");
  const TierSummary leaves = summarize(cluster->fabric, kBackend).tiers[0];
  EXPECT_EQ(leaves.ports.used, 8 * (20 + 16));
  EXPECT_EQ(leaves.ports.free, 8 * 28);
  EXPECT_EQ(leaves.ports.reserved, 8 * 2);
  EXPECT_EQ(leaves.oversubscription, 20.0 / 16);
  EXPECT_EQ(leaves.full_oversubscription, 3);
  EXPECT_EQ(leaves.degraded_oversubscription, 20.0 / 8);
}

TEST(Shapes, ATorusHasItsTextbookDiameterAndBisection) {
  for (const auto& [shape, gpus, diameter, links, cut] : {std::tuple{"12", 12, 6, 12, 2},
                                                          {"8x4", 32, 6, 64, 8},
                                                          {"16x16x16", 4096, 24, 12288, 512}}) {
    const auto cluster = cluster_of(fmt::format("count: {}, gpus: 4", gpus / 4),
                                    fmt::format("topology: torus, torus: {{shape: {}}}", shape));
    const NetworkSummary summary = summarize(cluster->fabric, kBackend);
    EXPECT_EQ(summary.diameter, diameter);
    EXPECT_EQ(summary.links, links);
    EXPECT_EQ(summary.bisection, gbps(400) * cut);
    EXPECT_EQ(summary.switches, 0);
  }
  EXPECT_THAT(error_of<InfeasibleError>(
                  [] { cluster_of("count: 3", "topology: torus, torus: {shape: 4x4}"); }),
              HasSubstr("shape: 4x6"));
}

TEST(Shapes, ADragonflyJoinsEveryPairOfGroupsAlmostEqually) {
  for (const auto* groups : {"full-mesh", "clos"}) {
    for (int count = 2; count <= 17; ++count) {
      const int nics = count * (groups[0] == 'c' ? 64 : 32);
      const auto cluster = cluster_of(
          fmt::format("count: {}, gpus: 1", nics),
          fmt::format(
              "topology: dragonfly, dragonfly: {{groups: {}}}, switch: {{ports: 16, speed: 400G}}",
              groups));
      const Fabric& fabric = cluster->fabric;
      std::map<std::pair<int, int>, int> joined;
      int total = 0;
      for (const Link& link : fabric.links) {
        const auto pair =
            std::minmax(fabric.devices[link.a.device].group, fabric.devices[link.b.device].group);
        if (pair.first != pair.second) {
          ++joined[pair];
          ++total;
        }
      }
      // A group has as many global ports as NICs, and all are used.
      EXPECT_EQ(total, nics / 2);
      EXPECT_EQ(joined.size(), count * (count - 1) / 2);
      for (const auto& [pair, links] : joined) {
        EXPECT_NEAR(links, 1.0 * nics / count / (count - 1), 0.999);
      }
      EXPECT_LE(summarize(fabric, kBackend).diameter, 3);
    }
  }
}

TEST(Shapes, SideNetworksAreSizedFromTheirOwnNeeds) {
  const std::string backend = "switch: {ports: 64, speed: 400G}";
  const auto cluster = cluster_of(
      "count: 64", backend,
      "storage: {bandwidth_per_gpu: 5 GB/s, node_nics: 4, switch: {ports: 64, speed: 200G}}\n"
      "management: {switch: {ports: 96, speed: 1G}}");
  const Network& storage = cluster->fabric.networks[NetworkId{1}];
  // 320 Gb/s a server, and 20,480 Gb/s from nodes of 800.
  EXPECT_EQ(storage.nics_per_server, 2);
  EXPECT_EQ(storage.nodes.size(), 26);
  EXPECT_THAT(switches_by_tier(cluster->fabric, NetworkId{1}), ElementsAre(8, 4));
  EXPECT_THAT(switches_by_tier(cluster->fabric, NetworkId{2}), ElementsAre(1));
  EXPECT_THAT(
      error_of<InfeasibleError>([&] {
        cluster_of(
            "count: 64", backend,
            "storage: {bandwidth_per_gpu: 5 GB/s, nics: 1, switch: {ports: 64, speed: 200G}}");
      }),
      HasSubstr("needs 2 NICs a server"));
  // Nodes on the backend take ports that a full stripe does not have.
  EXPECT_THAT(
      switches_by_tier(
          cluster_of("count: 32", backend, "storage: {shared_with: backend, nodes: 8}")->fabric),
      ElementsAre(16, 8));
}

TEST(Shapes, InfinibandRefusesSrv6BeforeAnySimulation) {
  EXPECT_THAT(error_of<InfeasibleError>(
                  [] { cluster_of("count: 2", "preset: quantum-2, load_balancing: srv6"); }),
              HasSubstr("needs Ethernet"));
}

TEST(Shapes, KeysThatCannotGoTogetherAreRefused) {
  for (const auto& [servers, backend, cause] : {
           std::tuple{"count: 8", "thin_spine: 3:1", "joins the rails of a rail-only"},
           {"count: 8", "super_spines: 3:1", "there is one"},
           {"count: 8, nic_ports: 2", "planes: 2", "both split the NIC"},
           {"count: 8", "topology: dragonfly, planes: 2", "as one link"},
           {"count: 8, nics: 0", "tiers: 2", "switchless torus"},
           {"count: 8", "topology: custom", "no link list"},
           {"count: 8", "zones: {distance: 1km}", "has no count"},
       }) {
    const std::string keys = fmt::format("switch: {{ports: 64, speed: 400G}}, {}", backend);
    EXPECT_THAT(error_of([&, servers = servers] { cluster_of(servers, keys); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace railfab
