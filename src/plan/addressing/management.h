// Management addresses. Like loopbacks, each follows from a device's place in the fabric, and not
// from the inventory's rows.
#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

struct ManagedDevice {
  DeviceId id{};
  /// Its `plain_name`.
  std::string name;
  /// Empty where the inventory does not say.
  std::string serial;
  std::string mac;
  Ipv4 address{};
};

/// Every switch, and the hosts that the inventory lists, by id. None without an inventory.
std::vector<ManagedDevice> plan_management(const Spec& spec, const Fabric& fabric,
                                           Warnings& warnings);

}  // namespace railfab
