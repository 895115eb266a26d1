#include "analysis/study/failure_routing.h"

#include "plan/routing/forwarding.h"

namespace railfab {
namespace {

// Routes to one destination may take a pass over every link.
constexpr std::size_t kLinkVisitsForRoutes = 1 << 22;

/// Those that lost a link to another switch come first.
std::vector<DeviceId> leaves_with_live_hosts(const Fabric& fabric, const Network& network,
                                             const Conditions& conditions) {
  std::vector<DeviceId> damaged;
  std::vector<DeviceId> whole;
  for (const DeviceId id : network.switches) {
    bool has_live_host = false;
    bool is_damaged = false;
    for (const ArcId arc : fabric.arcs_from(id)) {
      const bool to_host = fabric.is_host(fabric.head(arc).device);
      has_live_host = has_live_host || (to_host && conditions.is_up(link_of(arc)));
      is_damaged = is_damaged || (!to_host && !conditions.is_up(link_of(arc)));
    }
    if (has_live_host) {
      (is_damaged ? damaged : whole).push_back(id);
    }
  }
  damaged.insert(damaged.end(), whole.begin(), whole.end());
  return damaged;
}

bool loses_a_route(const Fabric& fabric, NetworkId id, const Conditions& conditions) {
  const Network& network = fabric.networks[id];
  const auto leaves = leaves_with_live_hosts(fabric, network, conditions);
  std::optional<Forwarding> healthy;
  const Forwarding now(fabric, id, conditions);
  const std::size_t destinations =
      std::min(leaves.size(), 1 + kLinkVisitsForRoutes / network.links.size());
  for (const DeviceId to : std::span(leaves).first(destinations)) {
    for (const DeviceId from : leaves) {
      if (now.connects(from, to)) {
        continue;
      }
      if (!healthy) {
        healthy.emplace(fabric, id);
      }
      if (healthy->connects(from, to)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Recovery routing_recovery(const Fabric& fabric, const Conditions& conditions,
                          const Damage& damage) {
  Recovery worst = Recovery::unaffected;
  for (const NetworkId id : fabric.networks.ids()) {
    bool lost_link = false;
    bool lost_switch_link = false;
    for (const LinkId link : fabric.networks[id].links) {
      if (!conditions.is_up(link)) {
        lost_link = true;
        lost_switch_link = lost_switch_link || !fabric.is_host(fabric.links[link].a.device);
      }
    }
    const NetworkDamage& own = damage.networks[id];
    if (own.is_split || (lost_switch_link && loses_a_route(fabric, id, conditions))) {
      return Recovery::splits;
    }
    if (lost_link) {
      worst = std::max(worst, own.nics_cut_off > 0 ? Recovery::isolates : Recovery::recovers);
    }
  }
  return worst;
}

}  // namespace railfab
