#include "plan/config/switch_routing.h"

#include <bit>
#include <cctype>

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/overlay.h"

namespace railfab {
namespace {

// Every switch system takes this many next hops.
constexpr unsigned kUsualPaths = 64;
// FRR's command line allows 80 bytes.
constexpr std::size_t kLongestDescription = 79;

std::string far_end(const Fabric& fabric, ArcId arc) {
  std::string text = device_and_port(fabric, reversed(arc)).substr(0, kLongestDescription);
  std::ranges::replace_if(
      text,
      [](unsigned char c) {
        return std::isalnum(c) == 0 && c != ':' && c != '/' && c != '.' && c != '-';
      },
      '_');
  return text;
}

RoutedPort routed_port(const Plans& plans, const NetworkSettings& settings, ArcId arc) {
  const Fabric& fabric = plans.fabric;
  const DeviceId peer = fabric.head(arc).device;
  RoutedPort port{.arc = arc,
                  .name = interface_name(fabric, arc),
                  .description = far_end(fabric, arc),
                  .mtu = fabric.is_host(peer) ? settings.mtu.value : settings.switch_mtu.value,
                  .addresses = plans.addresses.port_addresses(arc),
                  .faces_host = fabric.is_host(peer)};
  if (port.faces_host && settings.overlay.value != Overlay::none) {
    port.tenant = fabric.devices[peer].tenant;
  }
  if (has_session(fabric, arc)) {
    port.peer_asn = plans.addresses.asn(peer);
    port.peer_addresses = plans.addresses.port_addresses(reversed(arc));
  }
  return port;
}

template <class Prefix>
PrefixRange range_of(const Prefix& prefix, int least, int most) {
  return {to_text(prefix), prefix.length, least, most};
}

template <class Prefix>
FamilyPolicy family_policy(const Plans& plans, const SwitchRouting& routing,
                           std::optional<Prefix> DualPrefix::* family, const Prefix& loopbacks) {
  const auto in_family = [family](const DualPrefix& both) {
    return (both.*family).value_or(Prefix{});
  };
  const NetworkId network = plans.fabric.devices[routing.device].network;
  const DeviceId any_leaf = plans.fabric.networks[network].switches.first;
  const int block_length = in_family(plans.addresses.host_blocks(any_leaf)).length;
  const Prefix own = in_family(routing.loopback);
  const Prefix hosts = in_family(plans.addresses.host_range(network));
  FamilyPolicy policy{.is_ipv6 = std::is_same_v<Prefix, Ipv6Prefix>,
                      .announced = {range_of(own, own.length, own.length)},
                      .accepted = {range_of(loopbacks, own.length, own.length),
                                   range_of(hosts, hosts.length, block_length)}};
  const auto host_port = std::ranges::find_if(routing.ports, [](const RoutedPort& port) {
    return port.faces_host && port.tenant == kNoLabel;
  });
  if (host_port != routing.ports.end()) {
    const Prefix block = in_family(routing.host_block);
    const int link_length = in_family(host_port->addresses).length;
    policy.announced.push_back(range_of(block, block.length, link_length));
    // A block of one link is its own summary.
    policy.summary = block.length < link_length ? to_text(block) : "";
  }
  return policy;
}

}  // namespace

// Up-down routing has no use for links within a tier.
bool has_session(const Fabric& fabric, ArcId arc) {
  return !fabric.is_host(fabric.head(arc).device) &&
         (fabric.rises(arc) || fabric.rises(reversed(arc)) ||
          fabric.networks[fabric.network_of(link_of(arc))].routing != RoutingRule::up_down);
}

SwitchRouting switch_routing(const Plans& plans, DeviceId switch_id) {
  const Device& device = plans.fabric.devices[switch_id];
  const Network& network = plans.fabric.networks[device.network];
  SwitchRouting routing{
      .device = switch_id,
      .settings = network.settings,
      .hostname = plain_name(device.name),
      .asn = plans.addresses.asn(switch_id),
      .router_id = plans.addresses.loopback(switch_id),
      .loopback = plans.addresses.loopbacks(switch_id),
      .host_block = device.tier == 1 ? plans.addresses.host_blocks(switch_id) : DualPrefix{},
      .is_stub = device.tier == 1 && network.routing == RoutingRule::up_down,
      .is_weighted = network.load_balancing.value == LoadBalancing::weighted,
      .is_drained = std::ranges::binary_search(plans.drained, switch_id)};
  unsigned uplinks = 0;
  unsigned others = 0;
  for (const ArcId arc : plans.fabric.arcs_from(switch_id)) {
    routing.ports.push_back(routed_port(plans, network.settings, arc));
    if (routing.ports.back().peer_asn != 0) {
      ++(plans.fabric.rises(arc) && network.routing == RoutingRule::up_down ? uplinks : others);
    }
  }
  const AddressingSpec& pools = plans.addresses.pools;
  if (network.settings.has_ipv4()) {
    routing.families.push_back(
        family_policy(plans, routing, &DualPrefix::ipv4, pools.loopbacks.value));
  }
  if (network.settings.has_ipv6()) {
    routing.families.push_back(
        family_policy(plans, routing, &DualPrefix::ipv6, pools.loopbacks_ipv6.value));
  }
  if (const auto locator = locator_of(plans, switch_id)) {
    if (!network.settings.has_ipv6()) {
      routing.families.push_back({.is_ipv6 = true});
    }
    FamilyPolicy& ipv6 = routing.families.back();
    ipv6.accepted.push_back(range_of(locator->block, locator->block.length, locator->own.length));
    ipv6.locator = to_text(locator->own);
  }
  // In a Clos, a route goes either up or down.
  routing.most_paths = std::min(
      static_cast<int>(std::bit_ceil(std::max({uplinks, others, kUsualPaths}))), kMostFrrPaths);
  return routing;
}

}  // namespace railfab
