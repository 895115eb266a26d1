#include <gtest/gtest.h>

#include <map>

#include "model/topology/random_spec.h"
#include "plan/routing/ecmp.h"
#include "plan/routing/spray.h"
#include "support/clusters.h"

namespace railfab {
namespace {

Path hashed(const Forwarding& forwarding, DeviceId from, DeviceId to, std::uint64_t launch) {
  Path path;
  hash_path(forwarding, from, to, roce_tuple(Ipv4{1}, Ipv4{2}, 0, launch), path);
  return path;
}

TEST(DimensionOrder, GoesTheShortWayRoundEachRingInTurn) {
  const auto cluster = cluster_of("count: 60, gpus: 1", "topology: torus, torus: {shape: 3x4x5}");
  const Fabric& fabric = cluster->fabric;
  const Forwarding forwarding(fabric, kBackend);
  const auto routers = fabric.networks[kBackend].switches;
  for (int from = 0; from < 60; ++from) {
    for (int to = 0; to < 60; ++to) {
      std::string expected;
      for (const auto& [axis, stride, side] : {std::tuple{'x', 1, 3}, {'y', 3, 4}, {'z', 12, 5}}) {
        const int apart = std::abs(from / stride % side - to / stride % side);
        expected.append(std::min(apart, side - apart), axis);
      }
      std::string taken;
      for (const ArcId arc : hashed(forwarding, routers[from], routers[to], from)) {
        taken += fabric.port_names.at(arc)[4];
      }
      ASSERT_EQ(taken, expected);
    }
  }
}

TEST(BetweenGroups, MinimalTakesOneGlobalLinkAndValiantTwo) {
  for (const auto* groups : {"full-mesh", "clos"}) {
    for (const auto& [routing, global_hops] : {std::pair{"minimal", 1}, {"valiant", 2}}) {
      const auto cluster = cluster_of("count: 64, gpus: 1",
                                      fmt::format("topology: dragonfly, switch: {{ports: 8, speed: "
                                                  "400G}}, dragonfly: {{groups: {}, routing: {}}}",
                                                  groups, routing));
      const Fabric& fabric = cluster->fabric;
      const Forwarding forwarding(fabric, kBackend);
      const auto group = [&](const Endpoint& end) { return fabric.devices[end.device].group; };
      for (std::uint32_t host = 0; host < 64; ++host) {
        const Endpoint& from = fabric.links[LinkId{5}].b;
        const Endpoint& to = fabric.links[LinkId{host}].b;
        const Path path = hashed(forwarding, from.device, to.device, host);
        const auto crosses = [&](ArcId arc) {
          return group(fabric.tail(arc)) != group(fabric.head(arc));
        };
        EXPECT_EQ(std::ranges::count_if(path, crosses), group(from) == group(to) ? 0 : global_hops);
        EXPECT_LE(path.size(), 3 * global_hops);
      }
    }
  }
}

bool is_reachable(const Forwarding& forwarding, DeviceId at, DeviceId to, bool may_climb,
                  std::set<std::pair<DeviceId, bool>>& seen) {
  const Fabric& fabric = forwarding.fabric;
  const bool up_down = fabric.networks[kBackend].routing == RoutingRule::up_down;
  return at == to || (seen.emplace(at, may_climb).second &&
                      std::ranges::any_of(fabric.arcs_from(at), [&](ArcId arc) {
                        return forwarding.conditions.is_up(link_of(arc)) &&
                               !fabric.is_host(fabric.head(arc).device) &&
                               (may_climb || !fabric.rises(arc)) &&
                               is_reachable(forwarding, fabric.head(arc).device, to,
                                            !up_down || fabric.rises(arc), seen);
                      }));
}

TEST(Forwarding, FindsAWayRoundFailuresExactlyWhenThereIsOne) {
  Dice dice(0);
  for_random_designs(250, [&](const Spec& /*spec*/, const Fabric& fabric) {
    const Network& network = fabric.networks[kBackend];
    Conditions conditions;
    const int one_in = dice.pick({3, 20, 1000});
    for (const LinkId link : network.links) {
      conditions.slow(link, dice.one_in(one_in) ? dice.pick({0.0, 0.0, 0.5}) : 1);
    }
    const Forwarding forwarding(fabric, kBackend, conditions);
    const auto any_leaf = [&] {
      return fabric
          .links[fabric
                     .nics[network.nics[dice.between(0, static_cast<int>(network.nics.size()) - 1)]]
                     .links.first]
          .b.device;
    };
    for (int pair = 0; pair < 6; ++pair) {
      const DeviceId from = any_leaf();
      const DeviceId to = any_leaf();
      std::set<std::pair<DeviceId, bool>> seen;
      ASSERT_EQ(forwarding.connects(from, to), is_reachable(forwarding, from, to, true, seen));
      if (from == to || !forwarding.connects(from, to)) {
        continue;
      }
      DeviceId at = from;
      for (const ArcId arc : hashed(forwarding, from, to, pair)) {
        ASSERT_TRUE(fabric.tail(arc).device == at && conditions.is_up(link_of(arc)));
        at = fabric.head(arc).device;
      }
      EXPECT_EQ(at, to);
      std::map<ClassId, double> surplus{{forwarding.graph.class_of(from), 1},
                                        {forwarding.graph.class_of(to), -1}};
      for (const auto [bundle, share] : spray_shares(forwarding, from, to)) {
        surplus[forwarding.graph.bundles[bundle].from] -= share;
        surplus[forwarding.graph.bundles[bundle].to] += share;
      }
      for (const auto& [where, amount] : surplus) {
        EXPECT_NEAR(amount, 0, 1e-9);
      }
    }
  });
}

}  // namespace
}  // namespace railfab
