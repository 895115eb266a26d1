// What the targets for SONiC and Cumulus Linux share: which networks are theirs, whether the box
// and the system can do what the spec asks, and the ports of the front panel.
#pragma once
#include <functional>

#include "model/fabric/switch_model.h"
#include "plan/config/switch_routing.h"

namespace railfab {

std::string_view system_title(NetworkOs os);

/// Those that run `os`; failing that, those whose `os` the spec leaves open. Throws
/// InfeasibleError if there is none, or if one asks for what its switches or the system lack.
std::vector<NetworkId> networks_for_system(const Plans& plans, NetworkOs os, Warnings& warnings);

/// The files of each switch of those networks, in its folder. `render` runs on many threads.
std::vector<File> files_of_switches(
    const Plans& plans, std::span<const NetworkId> networks, Progress& progress,
    const std::function<std::vector<File>(const SwitchRouting&)>& render);

/// The same on every switch under `hash_seeds: equal`, and otherwise from its name.
std::uint32_t ecmp_seed(const Fabric& fabric, DeviceId switch_id);

/// Where a system needs a VLAN to carry a tenant's VNI. Both keep VLAN 1 for themselves.
constexpr int tenant_vlan(int tenant) { return 100 + tenant; }

/// Both systems take whole numbers for these.
int cable_metres(const Plans& plans, ArcId port);
int ecn_percent(const EcnCurve& curve);
/// How often the PFC watchdog looks at a queue.
std::chrono::milliseconds watchdog_poll(const PfcWatchdog& watchdog);

/// One leg of a port, or a whole port.
struct PanelPort {
  /// From 0.
  int port = 0;
  int leg = 0;
  int legs = 1;
  BitRate speed;
  /// Null where nothing is plugged in.
  const RoutedPort* cabled = nullptr;
};

/// Every leg of the ports that have a cable, in order. Throws InfeasibleError if a link list gives
/// names that the system would not.
std::vector<PanelPort> panel_ports(const Plans& plans, const SwitchRouting& routing, NetworkOs os);

/// As the system calls it.
std::string panel_name(const PanelPort& port, const SwitchSpec& model, NetworkOs os);

}  // namespace railfab
