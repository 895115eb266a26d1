// The shape of a Clos, as counts.
//
// A leaf has three coordinates: its plane, its rail group and its stripe (the run of servers that
// it serves). Each tier gathers the blocks of the tier below into larger blocks, which span more
// stripes and may join rail groups or planes. Switch i of every block below links to the same
// `fan` switches of the block above, with the same number of links to each.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "model/topology/ports.h"

namespace railfab {

struct ClosTier {
  std::string role;
  PortPlan ports;
  int fan = 1;
  /// What one block spans.
  std::int64_t stripes = 1;
  int rail_groups = 1;
  int planes = 1;
  /// When set, a block holds this many servers, and the next server starts a fresh block.
  int servers = 0;
  Metres reach;
};

struct LeafPlace {
  int stripe;
  int downlink;
};

struct ClosLayout {
  int planes = 1;
  int rail_groups = 1;
  int rails_per_leaf = 1;
  /// Lowest first.
  std::vector<ClosTier> tiers;
  /// Those below any tier that joins rails, planes, zones or sites.
  int inner_tiers = 0;
  /// 0 without zones or sites.
  std::int64_t stripes_per_zone = 0;

  /// Where a server's NIC plugs in, within its plane and rail group.
  LeafPlace place(int server, int rail) const;
  /// The stripes that the first `servers` servers reach.
  int stripes_for(int servers) const { return place(servers - 1, rails_per_leaf - 1).stripe + 1; }
};

}  // namespace railfab
