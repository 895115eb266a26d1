// The fields of a device's interfaces, neighbours, sessions and routes.
#include "front/report/document_fields.h"

namespace railfab {
namespace {

Json seen_interface_json(const InterfaceState& interface) {
  return {{"name", interface.name},
          {"mtu_bytes", if_told(interface.mtu)},
          {"enabled", interface.is_enabled},
          {"carrier", interface.has_carrier},
          {"master", if_told(interface.master)},
          {"addresses", if_told(interface.addresses)}};
}

Json seen_neighbor_json(const PortNeighbor& neighbor) {
  return {{"line", neighbor.source.line},
          {"interface", neighbor.interface},
          {"peer_device", neighbor.peer_device},
          {"peer_port", neighbor.peer_interface},
          {"peer_description", if_told(neighbor.peer_description)}};
}

Json seen_config_json(const ConfigLine& line) {
  return {{"line", line.source.line}, {"under", line.headings}, {"text", line.text}};
}

Json seen_bgp_json(const BgpSession& session) {
  return {{"line", session.source.line},
          {"neighbor", session.neighbor},
          {"vrf", if_told(session.vrf)},
          {"state", session.state},
          {"local_asn", if_told(session.local_asn)},
          {"peer_asn", if_told(session.peer_asn)},
          {"peer_device", if_told(session.peer_hostname)},
          {"prefixes_received", if_told(session.prefixes_received)},
          {"prefixes_sent", if_told(session.prefixes_sent)},
          {"lacks_policy", session.lacks_policy}};
}

Json seen_bfd_json(const BfdSession& session) {
  return {{"line", session.source.line},
          {"peer", session.peer},
          {"interface", if_told(session.interface)},
          {"up", session.is_up},
          {"multiplier", if_told(session.multiplier)},
          {"receive_ms", if_told(session.receive_ms)},
          {"transmit_ms", if_told(session.transmit_ms)}};
}

Json seen_route_json(const RouteEntry& route) {
  const DualPrefix& prefix = route.prefix;
  return {
      {"line", route.source.line},
      {"prefix", prefix.ipv4 ? to_text(*prefix.ipv4) : to_text(prefix.ipv6.value_or(Ipv6Prefix{}))},
      {"table", if_told(route.table)},
      {"protocol", if_told(route.protocol)},
      {"rejected", route.is_rejected},
      {"next_hops", json_list_of(route.hops, [](const RouteHop& hop) {
         return Json{{"interface", hop.interface}, {"weight", hop.weight}};
       })}};
}

}  // namespace

Json document_fields(const DeviceState& state) {
  Json json = Json::object();
  const auto add = [&](const char* key, const auto& part, auto convert) {
    if (part) {
      json[key] = json_list_of(*part, convert);
    }
  };
  add("interfaces", state.interfaces, seen_interface_json);
  add("neighbors", state.neighbors, seen_neighbor_json);
  add("sessions", state.bgp, seen_bgp_json);
  add("sessions", state.bfd, seen_bfd_json);
  add("routes", state.frr_routes, seen_route_json);
  add("routes", state.kernel_routes, seen_route_json);
  add("lines", state.running_config, seen_config_json);
  add("lines", state.config_tree, seen_config_json);
  return json;
}

}  // namespace railfab
