// What one switch must do to route, in no system's syntax. Each renderer of a switch starts from
// it, and the checks compare the running switch with it.
#pragma once
#include "plan/config/plans.h"

namespace railfab {

/// The most next hops that Debian's build of FRR installs for one route.
constexpr int kMostFrrPaths = 256;

struct RoutedPort {
  ArcId arc{};
  /// One word, safe in any config and script.
  std::string name;
  /// The far end, as `leaf01:swp5`. Safe on one line of a config.
  std::string description;
  int mtu = 0;
  /// Empty on an unnumbered link.
  DualPrefix addresses;
  bool faces_host = false;
  /// Of the host; kNoLabel where the port is in no tenant's VRF.
  int tenant = kNoLabel;
  /// 0 where there is no BGP session.
  std::uint32_t peer_asn = 0;
  /// On a numbered link, which has a session for each family.
  DualPrefix peer_addresses;
};

/// A prefix list's entry: the routes within `prefix` that are this long.
struct PrefixRange {
  std::string prefix;
  int length = 0;
  int least_length = 0;
  int most_length = 0;
};

struct FamilyPolicy {
  bool is_ipv6 = false;
  /// The connected routes that enter BGP: the loopback and host links, never the management port.
  std::vector<PrefixRange> announced;
  /// What neighbours may send: loopbacks and whole host blocks.
  std::vector<PrefixRange> accepted;
  /// Announced in place of the host links within it; empty for none. Only leaves have one, since
  /// a spine's would draw the traffic for a leaf that the spine has lost.
  std::string summary;
  /// The SRv6 locator that the switch originates; empty for none.
  std::string locator;
};

struct SwitchRouting {
  DeviceId device{};
  const NetworkSettings& settings;
  std::string hostname;
  std::uint32_t asn = 0;
  Ipv4 router_id{};
  DualPrefix loopback;
  /// Of a leaf: what holds all of its host links.
  DualPrefix host_block;
  /// In port order.
  std::vector<RoutedPort> ports;
  /// IPv4's first.
  std::vector<FamilyPolicy> families;
  int most_paths = 0;
  /// Whether it announces only routes with an empty AS path, as a Clos's leaf does.
  bool is_stub = false;
  /// Whether next hops are weighted by the links behind them: a leaf announces its own routes with
  /// a link bandwidth of 1, and each later switch the sum over its paths.
  bool is_weighted = false;
  /// By BGP graceful shutdown (RFC 8326).
  bool is_drained = false;
};

/// Whether the switch's port at an arc's tail runs BGP, if its network does.
bool has_session(const Fabric& fabric, ArcId arc);

/// The switch's network runs BGP.
SwitchRouting switch_routing(const Plans& plans, DeviceId switch_id);

}  // namespace railfab
