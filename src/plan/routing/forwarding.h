// Where switches may send a packet. Next hops are those that BGP installs, computed on first use
// for each set of destination leaves; nothing is stored for a pair of endpoints.
#pragma once
#include <memory>

#include "plan/routing/next_hop_rule.h"

namespace railfab {

/// The arcs between switches, from one leaf to another. Empty within a leaf.
using Path = std::vector<ArcId>;

class Forwarding {
 public:
  Forwarding(const Fabric& model, NetworkId id);

  std::span<const BundleId> next_bundles(ClassId at, ClassId leaf) const {
    return rule_->next_hops(at, leaf);
  }
  std::span<const BundleId> next_bundles(DeviceId at, DeviceId leaf) const {
    return next_bundles(graph.class_of(at), graph.class_of(leaf));
  }
  std::vector<ArcId> next_hops(DeviceId at, DeviceId leaf) const;
  bool connects(DeviceId from_leaf, DeviceId to_leaf) const {
    return from_leaf == to_leaf || !next_bundles(from_leaf, to_leaf).empty();
  }
  /// Follows from the switch's name, so that it stays when others come and go.
  std::uint64_t hash_seed(DeviceId switch_id) const { return hash_seeds_[switch_id]; }

  const Fabric& fabric;
  const NetworkId network;
  const BundleGraph graph;

 private:
  std::unique_ptr<NextHopRule> rule_;
  IdVector<DeviceId, std::uint64_t> hash_seeds_;
};

}  // namespace railfab
