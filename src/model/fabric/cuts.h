// The nested cuts of a network: for each tier, the sets of switches that hang together without
// the tiers above. A dragonfly's groups count as such sets too. Whatever the routing, traffic that
// leaves such a set crosses its border.
#pragma once
#include "model/fabric/conditions.h"

namespace railfab {

enum class CutId : std::uint32_t {};

struct Cut {
  int tier = 0;
  /// A switch of that tier inside it.
  DeviceId example{};
  CutId parent = kNoId<CutId>;
  /// Of the links to other switches that cross it, one way.
  BitRate capacity;
};

struct CutTree {
  /// Children come before their parents.
  IdVector<CutId, Cut> cuts;
  /// For a switch, the smallest cut that holds it.
  IdVector<DeviceId, CutId> cut_of;

  /// Calls `visit(cut, outward)` for each cut that holds just one of two switches.
  template <class Visit>
  void for_each_crossed(DeviceId from_switch, DeviceId to_switch, Visit visit) const {
    // Parents have higher ids, so the lower of the two cannot hold the other end.
    for (CutId from = cut_of[from_switch], to = cut_of[to_switch]; from != to;) {
      CutId& lower = from < to ? from : to;
      visit(lower, from < to);
      lower = cuts[lower].parent;
    }
  }
};

CutTree find_cuts(const Fabric& fabric, NetworkId network, const Conditions& conditions = {});

}  // namespace railfab
