// Evidence without a lab. Its routes come from a small BGP of its own, so they share no logic with
// the model that the checks compare them with.
#pragma once
#include <fmt/core.h>

#include "analysis/diagnose/diagnosis.h"
#include "analysis/evidence/frr_config.h"
#include "analysis/study/deployment.h"
#include "model/fabric/naming.h"
#include "plan/config/frr.h"
#include "plan/config/host_network.h"
#include "support/clusters.h"

namespace railfab {

class PaperLab {
 public:
  PaperLab(std::string_view servers, std::string_view backend, std::string_view rest = "")
      : cluster_(spec_of(servers, backend, rest), warnings_), deployment_(cluster_, warnings_) {
    for (const DeviceId id : fabric.devices.ids()) {
      describe_ports(id);
      if (!fabric.is_host(id)) {
        describe_switch(switch_routing(plans, id));
      }
    }
    converge();
  }

  DeviceId device(std::string_view name) const {
    return id_at<DeviceId>(std::ranges::find(fabric.devices, name, &Device::name) -
                           fabric.devices.begin());
  }
  /// The first from one device to the other.
  ArcId arc(std::string_view from, std::string_view to) const {
    return *std::ranges::find(fabric.arcs_from(device(from)), device(to),
                              [&](ArcId arc) { return fabric.head(arc).device; });
  }
  std::string name(ArcId arc) const { return linux_interface_name(plans.spec, fabric, arc); }
  DeviceState& state(ArcId arc) { return evidence[fabric.tail(arc).device]; }

  InterfaceState& interface(ArcId arc) {
    return *std::ranges::find(*state(arc).interfaces, name(arc), &InterfaceState::name);
  }
  PortNeighbor& neighbor(ArcId arc) {
    return *std::ranges::find(*state(arc).neighbors, name(arc), &PortNeighbor::interface);
  }
  /// The port's first.
  BgpSession& bgp(ArcId arc) { return (*state(arc).bgp)[first_session_.at(arc)]; }
  BfdSession& bfd(ArcId arc) { return (*state(arc).bfd)[first_session_.at(arc)]; }
  RouteEntry& route(std::string_view at, std::string_view leaf) {
    return *std::ranges::find(*evidence[device(at)].kernel_routes,
                              plans.addresses.host_blocks(device(leaf)).ipv4,
                              [](const RouteEntry& route) { return route.prefix.ipv4; });
  }

  void end_session(ArcId arc) {
    for (const ArcId end : {arc, reversed(arc)}) {
      if (first_session_.contains(end)) {
        bgp(end).state = "Active";
        bfd(end).is_up = false;
      }
    }
    converge();
  }
  void unplug(ArcId arc) {
    interface(arc).has_carrier = interface(reversed(arc)).has_carrier = false;
    end_session(arc);
  }
  void swap_cables(ArcId one, ArcId other) {
    for (const auto& [a, b] : {std::pair(one, other), std::pair(reversed(one), reversed(other))}) {
      std::swap(neighbor(a).peer_device, neighbor(b).peer_device);
      std::swap(neighbor(a).peer_interface, neighbor(b).peer_interface);
    }
    end_session(one);
    end_session(other);
  }
  void stop_announcing(DeviceId leaf) {
    silent_ = leaf;
    converge();
  }

  Inquiry inquiry() const { return {plans, conditions, evidence}; }
  CheckResult check() const {
    Inquiry shared = inquiry();
    CheckResult all = check_links(shared);
    all.add(check_sessions(shared));
    all.add(check_routes(shared));
    all.add(check_configs(shared, rendered));
    return all;
  }

 private:
  void describe_ports(DeviceId id) {
    DeviceState& own = evidence[id] = {.interfaces = std::vector<InterfaceState>{}};
    own.neighbors.emplace();
    const NetworkSettings& settings = fabric.networks[kBackend].settings;
    for (const ArcId arc : fabric.arcs_from(id)) {
      const bool has_host = fabric.is_host(fabric.links[link_of(arc)].a.device);
      own.interfaces->push_back({.name = name(arc),
                                 .mtu = (has_host ? settings.mtu : settings.switch_mtu).value,
                                 .is_enabled = true,
                                 .has_carrier = true,
                                 .addresses = texts(plans.addresses.port_addresses(arc))});
      own.neighbors->push_back(
          {{}, name(arc), fabric.devices[fabric.head(arc).device].name, name(reversed(arc))});
    }
  }

  static std::vector<std::string> texts(const DualPrefix& prefix) {
    std::vector<std::string> all;
    if (prefix.ipv4) {
      all.push_back(to_text(*prefix.ipv4));
    }
    if (prefix.ipv6) {
      all.push_back(to_text(*prefix.ipv6));
    }
    return all;
  }

  void describe_switch(const SwitchRouting& routing) {
    DeviceState& own = evidence[routing.device];
    rendered[routing.device] = {"frr.conf", render_frr(plans, routing)};
    own.running_config = read_frr_config(rendered[routing.device]);
    own.bgp.emplace();
    own.bfd.emplace();
    for (const RoutedPort& port : routing.ports) {
      if (port.faces_host) {
        continue;
      }
      first_session_[port.arc] = own.bgp->size();
      const Ipv4 peer_id = plans.addresses.loopback(fabric.head(port.arc).device);
      for (const std::string& far :
           routing.settings.is_numbered ? texts(port.peer_addresses) : std::vector{port.name}) {
        const std::string peer = far.substr(0, far.find('/'));
        own.bgp->push_back({.neighbor = peer,
                            .state = "Established",
                            .local_asn = routing.asn,
                            .peer_asn = port.peer_asn,
                            .peer_router_id = to_text(peer_id)});
        own.bfd->push_back({{}, peer, port.name, true, 3, 300, 300});
      }
    }
  }

  void converge() {
    for (const auto& [id, file] : rendered) {
      evidence[id].kernel_routes.emplace();
    }
    for (const auto& [id, file] : rendered) {
      if (fabric.devices[id].tier == 1 && id != silent_) {
        announce(id);
      }
    }
  }

  /// In rounds of growing AS paths. A switch refuses a path with its own ASN, and leaves pass
  /// nothing on.
  void announce(DeviceId leaf) {
    using Paths = std::map<DeviceId, std::set<std::uint32_t>>;
    std::map<DeviceId, std::set<RouteHop>> hops;
    for (Paths offers{{leaf, {plans.addresses.asn(leaf)}}}; !offers.empty();) {
      const auto settled = hops;
      for (const auto& [from, path] : std::exchange(offers, {})) {
        for (const ArcId arc : fabric.arcs_from(from)) {
          const DeviceId to = fabric.head(arc).device;
          if (fabric.is_host(to) || !bgp(arc).is_up() || settled.contains(to) ||
              path.contains(plans.addresses.asn(to))) {
            continue;
          }
          hops[to].insert({name(reversed(arc))});
          if (fabric.devices[to].tier > 1) {
            (offers[to] = path).insert(plans.addresses.asn(to));
          }
        }
      }
    }
    const DualPrefix block = plans.addresses.host_blocks(leaf);
    for (const auto& [id, own] : hops) {
      for (const DualPrefix& prefix : {DualPrefix{block.ipv4, {}}, DualPrefix{{}, block.ipv6}}) {
        evidence[id].kernel_routes->push_back(
            {.prefix = prefix, .protocol = "bgp", .hops = {own.begin(), own.end()}});
      }
    }
  }

  Warnings warnings_;
  Cluster cluster_;
  Deployment deployment_;
  std::map<ArcId, std::size_t> first_session_;
  DeviceId silent_ = kNoId<DeviceId>;

 public:
  const Fabric& fabric = cluster_.fabric;
  const Plans plans = deployment_.plans();
  Conditions conditions;
  Evidence evidence;
  std::map<DeviceId, File> rendered;
};

/// Four leaves on two rails, each with two links to each of two spines.
inline PaperLab two_spine_lab(std::string_view settings = "", std::string_view rest = "") {
  return {"count: 4, gpus: 2, nics: 2, nic_speed: 200G",
          fmt::format("topology: rail-optimized, switch: {{ports: 8, speed: 400G}}, tiers: 2, "
                      "servers_per_leaf: 2, uplinks: 4, spines: 2, {}",
                      settings),
          rest};
}

/// Each as "code device:port".
inline std::vector<std::string> verdicts(const CheckResult& result) {
  std::vector<std::string> all;
  all.reserve(result.findings.size());
  for (const Finding& found : result.findings) {
    all.push_back(found.code + " " + found.device + (found.port.empty() ? "" : ":" + found.port));
  }
  return all;
}

}  // namespace railfab
