#include "plan/steering/planner.h"

#include <gtest/gtest.h>

#include <map>

#include "support/clusters.h"
#include "support/flows.h"

namespace railfab {
namespace {

// Also checks that each path is a route from the sender's leaf to the receiver's.
int busiest_planned_link(const Fabric& fabric, const std::vector<Flow>& flows) {
  Progress progress;
  const Forwarding forwarding(fabric, kBackend);
  const auto paths = plan_paths(forwarding, flow_schedule(forwarding, flows, false, 1), progress);
  const auto leaf_of = [&](GpuId gpu) {
    return fabric.links[fabric.nics[fabric.nics_of(gpu).first].links.first].b.device;
  };
  std::map<ArcId, int> load;
  int busiest = 0;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    DeviceId at = leaf_of(flows[i].source);
    for (const ArcId arc : paths[i]) {
      EXPECT_EQ(std::ranges::count(forwarding.next_hops(at, leaf_of(flows[i].destination)), arc),
                1);
      busiest = std::max(busiest, ++load[arc]);
      at = fabric.head(arc).device;
    }
    EXPECT_EQ(at, leaf_of(flows[i].destination));
  }
  return busiest;
}

TEST(Planner, APermutationNeverCollidesOnANonBlockingClos) {
  for (const auto& [servers, ports, tiers] : {std::tuple{32, 16, 2},
                                              {128, 16, 2},
                                              {98, 14, 2},
                                              {75, 18, 2},
                                              {128, 8, 3},
                                              {200, 10, 3},
                                              {150, 6, 4}}) {
    const auto cluster =
        cluster_of(fmt::format("count: {}, gpus: 1", servers),
                   fmt::format("topology: fat-tree, tiers: {}, switch: {{ports: {}, speed: 400G}}",
                               tiers, ports));
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      Dice dice(seed);
      EXPECT_EQ(busiest_planned_link(cluster->fabric, random_permutation(servers, dice)), 1)
          << servers << " servers, seed " << seed;
    }
  }
}

TEST(Planner, AnOversubscribedTierSharesItsLinksEqually) {
  for (const auto& [ratios, servers, ports] : {std::tuple{"3:1", 96, 16}, {"[1:1, 3:1]", 192, 8}}) {
    const auto cluster = cluster_of(
        fmt::format("count: {}, gpus: 1", servers),
        fmt::format("topology: fat-tree, oversubscription: {}, switch: {{ports: {}, speed: 400G}}",
                    ratios, ports));
    std::vector<Flow> across;
    across.reserve(servers);
    for (int gpu = 0; gpu < servers; ++gpu) {
      across.push_back(flow(gpu, (gpu + servers / 2) % servers));
    }
    EXPECT_EQ(busiest_planned_link(cluster->fabric, across), 3) << ratios;
  }
}

}  // namespace
}  // namespace railfab
