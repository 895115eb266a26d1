#include "plan/config/host_network.h"

#include <fmt/core.h>

#include <set>

#include "model/fabric/interface_name.h"

namespace railfab {
namespace {

// Above the kernel's own tables, 253 to 255. As a rule's priority, it comes before the main table.
constexpr int kFirstHostTable = 1000;

template <class Prefix>
HostAddress host_address_of(const Plans& plans, const PlaneRanges& planes, ArcId arc,
                            std::optional<Prefix> DualPrefix::* family) {
  const AddressPlan& addresses = plans.addresses;
  const NetworkId network = plans.fabric.network_of(link_of(arc));
  const auto in_family = [&](const DualPrefix& both) { return (both.*family).value_or(Prefix{}); };
  const Prefix own = in_family(addresses.port_addresses(arc));
  const std::string range = to_text(in_family(addresses.host_range(network)));
  HostAddress address{.is_ipv6 = std::is_same_v<Prefix, Ipv6Prefix>,
                      .address = to_text(own.address),
                      .length = own.length};
  if (plans.fabric.networks[network].settings.overlay.value == Overlay::evpn_bridged) {
    address.routes = {{range, false}, {range, true}};
  } else {
    address.gateway = to_text(in_family(addresses.port_addresses(reversed(arc))).address);
    address.routes = {{to_text(Prefix{{}, 0}), false}, {range, true}};
  }
  // So a program that names no source still leaves in its peer's plane, and by the NIC on its leaf.
  const auto prefer = [&](const Prefix& nearby) {
    const std::string to = to_text(nearby);
    if (nearby.length < own.length && std::ranges::count(address.routes, to, &HostRoute::to) == 0) {
      address.routes.push_back({to, true});
    }
  };
  const DeviceId leaf = plans.fabric.head(arc).device;
  if (const auto plane = planes.find({network, plans.fabric.devices[leaf].plane});
      plane != planes.end()) {
    for (const DualPrefix& part : plane->second) {
      prefer(in_family(part));
    }
  }
  prefer(in_family(addresses.host_blocks(leaf)));
  return address;
}

void require_name_for_each_port(const std::vector<Text>& names, std::string_view key,
                                const Network& network, bool may_go_by_nic) {
  const int ports = network.nics_per_server * network.links_per_nic;
  if (names.empty() || std::ssize(names) == ports ||
      (may_go_by_nic && std::ssize(names) == network.nics_per_server)) {
    return;
  }
  throw InputError({.where = names.front().where,
                    .cause = fmt::format("{} has {}, and a server has {} in the {} network", key,
                                         counted(std::ssize(names), "name"), counted(ports, "port"),
                                         network.name),
                    .fix = "list one for each, NIC by NIC and then port by port"});
}

}  // namespace

std::string linux_interface_name(const Spec& spec, const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  const Network& network = fabric.networks[fabric.network_of(link_of(arc))];
  const auto names = spec.hosts.interfaces.find(network.name);
  const std::size_t place = std::size_t{end.port} * end.legs + end.leg;
  if (fabric.server_ids().contains(end.device) && names != spec.hosts.interfaces.end() &&
      place < names->second.size()) {
    return names->second[place].value;
  }
  return interface_name(fabric, arc);
}

std::vector<HostPort> host_ports(const Plans& plans, DeviceId host, const PlaneRanges& planes) {
  const Fabric& fabric = plans.fabric;
  std::vector<HostPort> ports;
  for (const ArcId arc : fabric.arcs_from(host)) {
    const NetworkId network = fabric.network_of(link_of(arc));
    if (!plans.addresses.covers(network) || fabric.is_internal(link_of(arc))) {
      continue;
    }
    const NetworkSettings& settings = fabric.networks[network].settings;
    HostPort port{.arc = arc,
                  .network = network,
                  .name = linux_interface_name(plans.spec, fabric, arc),
                  .mtu = settings.mtu.value,
                  .table = kFirstHostTable + static_cast<int>(ports.size())};
    if (settings.has_ipv4()) {
      port.addresses.push_back(host_address_of(plans, planes, arc, &DualPrefix::ipv4));
    }
    if (settings.has_ipv6()) {
      port.addresses.push_back(host_address_of(plans, planes, arc, &DualPrefix::ipv6));
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

std::string host_rdma_device(const Spec& spec, const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  const std::vector<Text>& names = spec.hosts.rdma_devices;
  if (!fabric.server_ids().contains(end.device) || fabric.network_of(link_of(arc)) != kBackend) {
    return "";
  }
  const bool goes_by_nic = std::ssize(names) == fabric.networks[kBackend].nics_per_server;
  const std::size_t place = goes_by_nic ? end.port : std::size_t{end.port} * end.legs + end.leg;
  return place < names.size() ? names[place].value : "";
}

void require_fitting_host_names(const Spec& spec, const Fabric& fabric) {
  require_name_for_each_port(spec.hosts.rdma_devices, "hosts.rdma_devices",
                             fabric.networks[kBackend], true);
  std::multiset<std::string> in_use;
  for (const ArcId arc : fabric.arcs_from(DeviceId{0})) {
    in_use.insert(linux_interface_name(spec, fabric, arc));
  }
  for (const auto& entry : spec.hosts.interfaces) {
    const std::vector<Text>& names = entry.second;
    const auto network = std::ranges::find(fabric.networks, entry.first, &Network::name);
    if (network == fabric.networks.end()) {
      throw InputError({.where = names.front().where,
                        .cause = fmt::format("hosts.interfaces names the ports of a {} network, "
                                             "which has no switches of its own",
                                             entry.first),
                        .fix = "remove that list"});
    }
    require_name_for_each_port(names, "hosts.interfaces", *network, false);
    for (const Text& name : names) {
      if (in_use.count(name.value) > 1) {
        throw InputError({.where = name.where,
                          .cause = "two of a server's ports are named " + in_quotes(name.value),
                          .fix = "give each its own name in hosts.interfaces"});
      }
    }
  }
}

}  // namespace railfab
