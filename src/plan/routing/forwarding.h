// Where switches may send a packet. Next hops are those that the fabric's routing installs,
// computed on first use for each set of destination leaves; nothing is stored for a pair of
// endpoints.
#pragma once
#include <memory>
#include <optional>

#include "model/fabric/conditions.h"
#include "plan/routing/next_hop_rule.h"

namespace railfab {

/// The arcs between switches, from one leaf to another. Empty within a leaf.
using Path = std::vector<ArcId>;

/// The way to one leaf, for packets that start at another. One thread at a time may use it.
class Route {
 public:
  Route(const BundleGraph& graph, const NextHopRule& rule, DeviceId leaf)
      : graph_(graph), rule_(rule), leaf_(graph.class_of(leaf)) {}

  /// Valid until the next call. `at` is not the leaf.
  std::span<const BundleId> next_bundles(ClassId at) {
    return rule_.next_hops(at, leaf_, scratch_);
  }
  std::vector<ArcId> next_hops(DeviceId at);

 private:
  const BundleGraph& graph_;
  const NextHopRule& rule_;
  ClassId leaf_;
  std::vector<BundleId> scratch_;
};

class Forwarding {
 public:
  Forwarding(const Fabric& model, NetworkId id, Conditions faults = {});

  /// Where a failure breaks a dragonfly's or a torus's own routes, it takes the shortest left.
  Route route(DeviceId from_leaf, DeviceId to_leaf) const;
  bool connects(DeviceId from_leaf, DeviceId to_leaf) const;
  /// Of a packet that starts at `at`.
  std::vector<ArcId> next_hops(DeviceId at, DeviceId leaf) const {
    return route(at, leaf).next_hops(at);
  }

  /// Under Valiant routing, the leaf in a third group that `random_bits` pick to go by.
  std::optional<DeviceId> waypoint(DeviceId from_leaf, DeviceId to_leaf,
                                   std::uint64_t random_bits) const;

  /// Follows from the switch's name, so that it stays when others come and go.
  std::uint64_t hash_seed(DeviceId switch_id) const { return hash_seeds_[switch_id]; }
  BitRate rate(LinkId link) const { return conditions.rate(fabric, link); }

  const Fabric& fabric;
  const NetworkId network;
  const Conditions conditions;
  const BundleGraph graph;

 private:
  bool has_dead_end(DeviceId from_leaf, DeviceId to_leaf) const;

  std::unique_ptr<NextHopRule> rule_;
  /// Null unless `rule_` is blind to failures and there are some.
  std::unique_ptr<NextHopRule> detours_;
  std::vector<DeviceId> waypoints_;
  IdVector<DeviceId, std::uint64_t> hash_seeds_;
};

}  // namespace railfab
