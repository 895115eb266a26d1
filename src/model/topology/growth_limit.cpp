#include "model/topology/growth_limit.h"

#include <ranges>

#include "model/topology/builders.h"
#include "model/topology/clos_sizing.h"

namespace railfab {
namespace {

// Only the first server's group is built, so this costs little at any size.
int dragonfly_tiers_for(ServerSpec servers, const NetworkSpec& network, int count) {
  servers.count.value = 1;
  servers.max_count.value = count;
  Fabric fabric;
  fabric.devices.add({});
  Warnings ignored;
  NetworkDraft draft(fabric, servers, network, ignored);
  add_dragonfly(draft);
  return static_cast<int>(draft.network().tiers.size());
}

int tiers_or_none(const ServerSpec& servers, const NetworkSpec& network, int count) {
  try {
    return network.topology.value == Topology::dragonfly
               ? dragonfly_tiers_for(servers, network, count)
               : static_cast<int>(size_clos(network, {count}).tiers.size());
  } catch (const Error&) {
    return 0;
  }
}

// A torus takes whatever shape it needs, unless the spec fixes one.
std::optional<GrowthLimit> torus_growth_limit(const ServerSpec& servers,
                                              const NetworkSpec& network) {
  if (network.torus.shape.value.empty()) {
    return std::nullopt;
  }
  if (network.switches.empty()) {
    return GrowthLimit{servers.count.value + 1};
  }
  std::int64_t room = std::max(network.torus.servers_per_switch.value, 1);
  for (const int side : network.torus.shape.value) {
    room *= side;
  }
  room -= node_slots(network);
  return room < kMostGpus / servers.gpus.value
             ? std::optional(GrowthLimit{static_cast<int>(room) + 1})
             : std::nullopt;
}

}  // namespace

std::optional<GrowthLimit> find_growth_limit(const ServerSpec& servers,
                                             const NetworkSpec& network) {
  if (network.topology.value == Topology::custom) {
    return std::nullopt;
  }
  if (network.topology.value == Topology::torus) {
    return torus_growth_limit(servers, network);
  }
  const int today = tiers_or_none(servers, network, servers.max_count.value);
  const auto counts = std::views::iota(servers.max_count.value, kMostGpus / servers.gpus.value + 1);
  const auto first = std::ranges::partition_point(
      counts, [&](int count) { return tiers_or_none(servers, network, count) == today; });
  if (first == counts.end()) {
    return std::nullopt;
  }
  return GrowthLimit{*first, tiers_or_none(servers, network, *first)};
}

}  // namespace railfab
