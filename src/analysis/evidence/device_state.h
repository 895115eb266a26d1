// What a switch or a host says of itself, whichever tool was asked.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "analysis/evidence/excerpt.h"
#include "core/ip.h"
#include "core/units.h"

namespace railfab {

struct BgpSession {
  Quote source;
  /// An interface, or the peer's address on a numbered link.
  std::string neighbor;
  /// FRR's word, such as Established or Active.
  std::string state;
  bool is_shut_down = false;
  std::uint32_t local_asn = 0;
  std::uint32_t peer_asn = 0;
  /// These are empty where the output does not tell.
  std::string peer_hostname;
  std::string peer_router_id;
  std::string last_reset;
  /// Empty for the default one.
  std::string vrf;
  std::optional<int> prefixes_received;
  std::optional<int> prefixes_sent;
  /// Whether it is up, and exchanges no routes for want of a policy (RFC 8212).
  bool lacks_policy = false;

  bool is_up() const { return state == "Established"; }
};

struct BfdSession {
  Quote source;
  std::string peer;
  /// May be empty on a numbered link.
  std::string interface;
  bool is_up = false;
  /// Its own settings; 0 in the brief listing.
  int multiplier = 0;
  int receive_ms = 0;
  int transmit_ms = 0;
};

struct InterfaceState {
  Quote source;
  std::string name;
  int mtu = 0;
  bool is_enabled = false;
  bool has_carrier = false;
  /// Its bridge or VRF.
  std::string master;
  /// As `10.0.0.0/31`. Absent in a listing of links alone.
  std::optional<std::vector<std::string>> addresses;
};

struct RouteHop {
  std::string interface;
  int weight = 1;

  auto operator<=>(const RouteHop&) const = default;
};

struct RouteEntry {
  Quote source;
  /// In one family.
  DualPrefix prefix;
  /// Empty for the main table.
  std::string table;
  std::string protocol;
  std::int64_t metric = 0;
  /// The usable ones, sorted; none if the route drops packets.
  std::vector<RouteHop> hops;
  /// Whether FRR chose it, and the kernel or the chip refused it.
  bool is_rejected = false;
};

struct ConfigLine {
  Quote source;
  /// The lines that it stands under, outermost first.
  std::vector<std::string> headings;
  /// With single spaces.
  std::string text;
};

/// Who answers at the far end of a port, as LLDP tells.
struct PortNeighbor {
  Quote source;
  std::string interface;
  std::string peer_device;
  /// The port's id. A Linux host gives its MAC address here, and its name as the description.
  std::string peer_interface;
  std::string peer_description;
  /// 0 where the output does not tell.
  BitRate speed;
};

/// A part is absent if nobody looked, and empty if there was nothing to see.
struct DeviceState {
  std::optional<std::vector<InterfaceState>> interfaces;
  std::optional<std::vector<PortNeighbor>> neighbors;
  std::optional<std::vector<BgpSession>> bgp;
  std::optional<std::vector<BfdSession>> bfd;
  /// Those that FRR has chosen.
  std::optional<std::vector<RouteEntry>> frr_routes;
  std::optional<std::vector<RouteEntry>> kernel_routes;
  std::optional<std::vector<ConfigLine>> running_config;
  /// SONiC's or NVUE's: each `name: value`, or a bare name, under its parents.
  std::optional<std::vector<ConfigLine>> config_tree;
};

}  // namespace railfab
