#include "analysis/study/expansion_match.h"

#include "core/short_names.h"

namespace railfab {
namespace {

bool is_same_switch_model(const Fabric& before, const Device& was, const Fabric& after,
                          const Device& is) {
  const Network& old_network = before.networks[was.network];
  const Network& new_network = after.networks[is.network];
  const SwitchSpec& a = old_network.tiers[was.tier - 1].model;
  const SwitchSpec& b = new_network.tiers[is.tier - 1].model;
  // Figures that were worked out from a link list say nothing about the box.
  const bool stated = !a.ports.where.file.empty() && !b.ports.where.file.empty();
  return old_network.technology == new_network.technology &&
         (a.model.empty() || b.model.empty() || canonical(a.model) == canonical(b.model)) &&
         (!stated || (a.ports.value == b.ports.value && a.speed.value == b.speed.value));
}

bool is_same_hardware(const Fabric& before, DeviceId old_id, const Fabric& after, DeviceId new_id) {
  const Device& was = before.devices[old_id];
  const Device& is = after.devices[new_id];
  const bool is_server = before.server_ids().contains(before.chassis(old_id)) ||
                         after.server_ids().contains(after.chassis(new_id));
  if (is_server && (before.servers.gpus != after.servers.gpus ||
                    canonical(before.servers.model) != canonical(after.servers.model))) {
    return false;
  }
  return (was.tier == 0) == (is.tier == 0) &&
         (was.tier == 0 || is_same_switch_model(before, was, after, is));
}

}  // namespace

DeviceMatch match_devices(const Fabric& before, const Fabric& after) {
  DeviceMatch match{IdVector<DeviceId, DeviceId>(before.devices.size(), kNoId<DeviceId>),
                    IdVector<DeviceId, DeviceId>(after.devices.size(), kNoId<DeviceId>)};
  const auto offer = [&](DeviceId old_id, DeviceId new_id) {
    if (match.new_of_old[old_id] == kNoId<DeviceId> &&
        match.old_of_new[new_id] == kNoId<DeviceId> &&
        is_same_hardware(before, old_id, after, new_id)) {
      match.new_of_old[old_id] = new_id;
      match.old_of_new[new_id] = old_id;
    }
  };
  const auto match_by = [&](auto key_of) {
    std::unordered_map<std::string, DeviceId> unmatched;
    for (const DeviceId id : before.devices.ids()) {
      if (match.new_of_old[id] == kNoId<DeviceId>) {
        unmatched.emplace(key_of(before.devices[id].name), id);
      }
    }
    for (const DeviceId id : after.devices.ids()) {
      if (const auto old = unmatched.find(key_of(after.devices[id].name)); old != unmatched.end()) {
        offer(old->second, id);
      }
    }
  };
  match_by(std::identity{});
  match_by(without_padding);
  for (const DeviceId server : before.server_ids()) {
    if (after.server_ids().contains(server)) {
      offer(server, server);
    }
  }
  // A router inside a server goes with it, whatever the server is now called.
  for (const LinkId link : before.links.ids()) {
    const DeviceId server = match.new_of_old[before.links[link].a.device];
    if (before.is_internal(link) && server != kNoId<DeviceId>) {
      for (const ArcId arc : after.arcs_from(server)) {
        if (after.is_internal(link_of(arc)) && after.tail(arc).port == before.links[link].a.port) {
          offer(before.links[link].b.device, after.head(arc).device);
        }
      }
    }
  }
  return match;
}

NetworkId network_named(const Fabric& fabric, std::string_view name) {
  for (const NetworkId id : fabric.networks.ids()) {
    if (fabric.networks[id].name == name) {
      return id;
    }
  }
  return kNoId<NetworkId>;
}

}  // namespace railfab
