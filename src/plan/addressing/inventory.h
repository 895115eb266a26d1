#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

struct InventoryRow {
  DeviceId device{};
  Position where;
  /// Each may be empty.
  std::string serial;
  /// As `b8:3f:d2:00:a1:b2`.
  std::string mac;
  std::optional<Ipv4> address;
};

/// In the file's order. Throws for an unknown device, and for one, a serial number or a MAC address
/// that comes twice.
std::vector<InventoryRow> read_inventory(const InventorySpec& inventory, const Fabric& fabric,
                                         Warnings& warnings);

}  // namespace railfab
