// What a device's traffic depends on, in no system's syntax.
#pragma once
#include <set>

#include "analysis/change/device_setup.h"

namespace railfab {

struct PortFacts {
  /// As `leaf01:swp5`. A host's files do not say.
  std::string peer;
  std::set<std::string> addresses;
  /// Its VRF, bridge or VLAN.
  std::string tenant;
  /// MTU, speed and queues, as text to compare.
  std::string link;
};

struct TrafficFacts {
  /// Those that are up.
  std::map<std::string, PortFacts> ports;
  /// Text to compare, by what a change of it does.
  std::map<std::string, std::string> settings;
};

TrafficFacts traffic_facts(const DeviceSetup& setup);

/// Why the patch drops traffic. No traffic crosses the links to `idle` switches.
std::vector<std::string> traffic_risks(const DeviceSetup& from, const DeviceSetup& to,
                                       const std::set<std::string>& idle);

struct PortCounts {
  int added = 0;
  int removed = 0;
  int moved = 0;
  int readdressed = 0;
};
PortCounts count_port_changes(const DeviceSetup& from, const DeviceSetup& to);

}  // namespace railfab
