#include "model/topology/network_draft.h"

#include <fmt/core.h>

#include "core/text.h"
#include "model/fabric/naming.h"

namespace railfab {

NetworkDraft::NetworkDraft(Fabric& target, const ServerSpec& server_spec,
                           const NetworkSpec& network_spec, Warnings& collected)
    : fabric(target),
      servers(server_spec),
      spec(network_spec),
      warnings(collected),
      id(fabric.networks.add({
          .name = spec.name,
          .topology = std::string(row_of(kTopologies, spec.topology.value).name),
          .technology = spec.technology.value,
          .load_balancing = spec.load_balancing,
          .nics_per_server = spec.nics.value,
          .nic_speed = spec.nic_speed.value,
          .switches = {fabric.devices.next_id()},
          .nics = {fabric.nics.next_id()},
          .links = {fabric.links.next_id()},
      })) {}

void NetworkDraft::expect(std::int64_t switches, std::int64_t links) {
  if (switches > kMostSwitches || links > kMostLinks) {
    throw InputError({"limit", spec.where,
                      fmt::format("{} would have up to {} and {}; the limits are {} and {}",
                                  spec.name, counted(switches, "switch"), counted(links, "link"),
                                  with_commas(kMostSwitches), with_commas(kMostLinks)),
                      "use fewer servers, NICs, planes or tiers, or larger switches"});
  }
}

DeviceId NetworkDraft::add_switch(Device device) {
  device.network = id;
  const Tier& tier = network().tiers[device.tier - 1];
  device.name = numbered_name(tier.role, device.slot, tier.slots, 2);
  return fabric.devices.add(std::move(device));
}

void NetworkDraft::add_nic(DeviceId host, int rail, std::span<const Endpoint> switch_ports) {
  const LinkId first = fabric.links.next_id();
  Endpoint own{host, static_cast<std::uint16_t>(rail), 0,
               static_cast<std::uint8_t>(switch_ports.size())};
  for (const Endpoint& port : switch_ports) {
    fabric.links.add({own, port, network().nic_speed / own.legs});
    ++own.leg;
  }
  fabric.nics.add({host, rail, {first, fabric.links.next_id()}});
}

void NetworkDraft::finish() {
  network().switches.last = fabric.devices.next_id();
  network().nics.last = fabric.nics.next_id();
  network().links.last = fabric.links.next_id();
}

}  // namespace railfab
