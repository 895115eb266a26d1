#include "analysis/study/expansion.h"

#include <set>

#include "analysis/study/expansion_batches.h"
#include "analysis/study/expansion_service.h"
#include "analysis/study/expansion_settings.h"

namespace railfab {
namespace {

std::vector<PartChange> changed_parts(const Plant& before, const Plant& after) {
  std::vector<PartChange> changes;
  const auto line_for = [&](const Part& part) -> PartChange& {
    const auto known = std::ranges::find_if(changes, [&](const PartChange& line) {
      return line.name == part.name && line.description == part.description;
    });
    return known != changes.end()
               ? *known
               : changes.emplace_back(PartChange{
                     .name = part.name,
                     .description = part.description,
                     .is_network = part.kind != PartKind::server && part.kind != PartKind::rack,
                     .price = part.price,
                     .basis = part.basis});
  };
  // The new cluster comes first, so that its prices hold.
  for (const Part& part : after.parts) {
    line_for(part).after += part.quantity + part.spares;
  }
  for (const Part& part : before.parts) {
    line_for(part).before += part.quantity + part.spares;
  }
  std::erase_if(changes, [](const PartChange& line) { return line.before == line.after; });
  return changes;
}

std::vector<DeviceChange> changed_devices(const Fabric& before, const Fabric& after,
                                          const DeviceMatch& match) {
  std::vector<DeviceChange> changes;
  const auto add_unmatched = [&](const Fabric& fabric, const auto& other, bool is_added) {
    for (const DeviceId id : fabric.devices.ids()) {
      if (other[id] == kNoId<DeviceId> && fabric.chassis(id) == id) {
        changes.push_back({fabric.devices[id].name, fabric.devices[id].role, is_added});
      }
    }
  };
  add_unmatched(after, match.old_of_new, true);
  add_unmatched(before, match.new_of_old, false);
  return changes;
}

LinkEnds ends_from(const Wire& wire, const std::string& first) {
  return {first, wire.ends[wire.ends[0].label == first ? 1 : 0].label};
}

// An old wire and a new one that share a port and a speed are one cable, moved.
std::vector<LinkChange> list_link_changes(const Wiring& wiring, const WireBatch& batch) {
  std::set<WireId> to_plug(batch.plug.begin(), batch.plug.end());
  std::set<WireId> to_unplug(batch.unplug.begin(), batch.unplug.end());
  std::vector<LinkChange> moves;
  for (const int end : {0, 1}) {
    for (const WireId id : batch.unplug) {
      const Wire& old = wiring.wires[id];
      const WireId next = old.successors[end];
      if (!old.is_internal && to_unplug.contains(id) && to_plug.contains(next) &&
          wiring.wires[next].speed == old.speed) {
        const std::string& stays = old.ends[end].label;
        moves.push_back({ends_from(old, stays), ends_from(wiring.wires[next], stays), old.speed});
        to_unplug.erase(id);
        to_plug.erase(next);
      }
    }
  }
  std::vector<LinkChange> changes;
  const auto add_each = [&](const std::set<WireId>& ids,
                            std::optional<LinkEnds> LinkChange::* side) {
    for (const WireId id : ids) {
      if (const Wire& wire = wiring.wires[id]; !wire.is_internal) {
        changes.push_back({.speed = wire.speed});
        changes.back().*side = ends_from(wire, wire.ends[0].label);
      }
    }
  };
  add_each(to_unplug, &LinkChange::from);
  changes.insert(changes.end(), moves.begin(), moves.end());
  add_each(to_plug, &LinkChange::to);
  return changes;
}

int tiers_of_network(const Fabric& fabric, std::string_view name) {
  const NetworkId id = network_named(fabric, name);
  return id == kNoId<NetworkId> ? 0 : static_cast<int>(fabric.networks[id].tiers.size());
}

NetworkExpansion expand_network(const Fabric& before, const Fabric& after, const DeviceMatch& match,
                                const std::string& name, Progress& progress) {
  const Wiring wiring = merge_wiring(before, after, match, name);
  LiveWires live = wires_where(wiring, &Wire::is_old);
  NetworkExpansion network{
      .name = name,
      .tiers_before = tiers_of_network(before, name),
      .tiers_after = tiers_of_network(after, name),
      .running_hosts = static_cast<int>(wiring.hosts.size()),
      .hosts_recabled = static_cast<int>(hosts_to_drain(wiring).size()),
      .links_kept = std::ranges::count_if(
          wiring.wires,
          [](const Wire& wire) { return wire.is_old && wire.is_new && !wire.is_internal; }),
      .before = measure_service(wiring, live)};
  for (const WireBatch& batch : order_batches(wiring, progress)) {
    progress.check();
    for (const WireId id : batch.unplug) {
      live[id] = false;
    }
    if (auto changes = list_link_changes(wiring, batch); !changes.empty()) {
      network.batches.push_back({std::move(changes), measure_service(wiring, live)});
    }
    for (const WireId id : batch.plug) {
      live[id] = true;
    }
  }
  network.after = measure_service(wiring, live);
  return network;
}

ExpansionSide expansion_side(const Cluster& cluster, const Plant& plant) {
  return {cluster.spec.name, cluster.fabric.servers.count, cluster.spec.servers.max_count.value,
          cluster.fabric.gpu_count(), plant.totals.network_power};
}

Dollars cost_of_parts(const std::vector<PartChange>& parts, bool is_network) {
  Dollars total;
  for (const PartChange& part : parts) {
    total += part.is_network == is_network ? part.cost() : Dollars{};
  }
  return total;
}

}  // namespace

int NetworkExpansion::most_offline() const {
  std::size_t most = 0;
  for (const Batch& batch : batches) {
    most = std::max(most, batch.during.offline.size());
  }
  return static_cast<int>(most);
}

bool Expansion::only_adds() const {
  for (const NetworkExpansion& network : networks) {
    for (const Batch& batch : network.batches) {
      if (std::ranges::any_of(batch.changes,
                              [](const auto& link) { return link.from.has_value(); })) {
        return false;
      }
    }
  }
  return identities.empty() && std::ranges::all_of(devices, &DeviceChange::is_added);
}

Dollars Expansion::network_cost() const { return cost_of_parts(parts, true); }

Dollars Expansion::other_cost() const { return cost_of_parts(parts, false); }

bool Expansion::has_placeholder_prices() const {
  return std::ranges::any_of(parts, [](const PartChange& part) {
    return part.to_buy() > 0 && part.basis == PriceBasis::placeholder;
  });
}

Expansion plan_expansion(const Cluster& before, const Cluster& after, Warnings& warnings,
                         Progress& progress) {
  const DeviceMatch match = match_devices(before.fabric, after.fabric);
  Warnings about_the_old;
  const Plant old_plant = plan_plant(before.spec, before.fabric, about_the_old);
  const Plant new_plant = plan_plant(after.spec, after.fabric, warnings);
  Expansion expansion{
      expansion_side(before, old_plant),        expansion_side(after, new_plant),
      changed_parts(old_plant, new_plant),      changed_devices(before.fabric, after.fabric, match),
      changed_identities(before, after, match), changed_configs(before, after, match, progress)};
  const auto add_network = [&](const NetworkSpec& network) {
    expansion.networks.push_back(
        expand_network(before.fabric, after.fabric, match, network.name, progress));
    expansion.networks.back().limit = find_growth_limit(after.spec.servers, network);
  };
  add_network(after.spec.backend);
  std::ranges::for_each(after.spec.side_networks, add_network);
  for (const Network& network : before.fabric.networks) {
    if (network_named(after.fabric, network.name) == kNoId<NetworkId>) {
      expansion.networks.push_back(
          expand_network(before.fabric, after.fabric, match, network.name, progress));
    }
  }
  return expansion;
}

}  // namespace railfab
