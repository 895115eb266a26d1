#include "plan/addressing/management.h"

#include <fmt/core.h>

#include <map>

#include "core/host_list_writer.h"
#include "model/fabric/naming.h"
#include "plan/addressing/inventory.h"
#include "plan/addressing/pool_checks.h"

namespace railfab {
namespace {

/// Each kind of device has a range of the subnet. The first part is left to the site.
class ManagementLayout {
 public:
  ManagementLayout(const Spec& spec, const Fabric& fabric)
      : fabric_(fabric), size_(room_in(32 - spec.inventory.subnet.value.length)) {
    for (const Network& network : fabric.networks) {
      for (std::size_t tier = 0; tier < network.tiers.size(); ++tier) {
        fits_parts_ = fits_parts_ && tier < kTiers;
        add_range(1 + kTiers * place_of(network) + tier, 1, network.tiers[tier].slots);
      }
    }
    add_range(kFirstServerPart, kParts - kFirstServerPart,
              std::max(spec.servers.max_count.value, fabric.servers.count));
    for (const Network& network : fabric.networks) {
      add_range(kFirstNodePart + place_of(network), 1, std::ssize(network.nodes));
    }
  }

  /// From the subnet's first address. It may lie beyond the subnet.
  std::int64_t offset_of(DeviceId id) const {
    const Device& device = fabric_.devices[id];
    std::size_t range = 0;
    for (const NetworkId network : fabric_.networks.ids()) {
      if (device.tier > 0 && device.network == network) {
        return start_of(range + device.tier - 1) + device.slot;
      }
      range += fabric_.networks[network].tiers.size();
    }
    for (const NetworkId network : fabric_.networks.ids()) {
      if (const auto nodes = fabric_.networks[network].nodes; nodes.contains(id)) {
        return start_of(range + 1 + index_of(network)) + (index_of(id) - index_of(nodes.first));
      }
    }
    return start_of(range) + index_of(id);
  }

 private:
  static constexpr std::size_t kParts = 32;
  static constexpr std::size_t kTiers = 4;
  static constexpr std::array<std::string_view, 4> kNetworks{"backend", "storage", "frontend",
                                                             "management"};
  static constexpr std::size_t kFirstNodePart = 1 + kTiers * kNetworks.size();
  static constexpr std::size_t kFirstServerPart = kFirstNodePart + kNetworks.size();

  // By name, so that a network which comes later moves no other.
  static std::size_t place_of(const Network& network) {
    return std::ranges::find(kNetworks, network.name) - kNetworks.begin();
  }
  std::int64_t part_size() const { return size_ / std::int64_t{kParts}; }

  // A part's first address is left out, so that leaf01 ends in .1.
  void add_range(std::size_t part, std::size_t parts, std::int64_t count) {
    const auto room = static_cast<std::int64_t>(parts) * part_size() - 2;
    fits_parts_ = fits_parts_ && count <= room;
    spread_.push_back(static_cast<std::int64_t>(part) * part_size() + 1);
    packed_.push_back(taken_);
    taken_ += count;
  }

  std::int64_t start_of(std::size_t range) const {
    // The subnet's own address, and the default gateway's.
    constexpr std::int64_t kLeastLeft = 2;
    return fits_parts_ ? spread_[range] : std::max(part_size(), kLeastLeft) + packed_[range];
  }

  const Fabric& fabric_;
  std::int64_t size_;
  bool fits_parts_ = true;
  std::int64_t taken_ = 0;
  std::vector<std::int64_t> spread_;
  std::vector<std::int64_t> packed_;
};

Ipv4 address_at(const InventorySpec& inventory, std::int64_t offset, const std::string& name) {
  const auto& [subnet, where] = inventory.subnet;
  if (offset + 1 >= room_in(32 - subnet.length)) {
    throw InfeasibleError(
        {"pool_exhausted", where,
         fmt::format("inventory.subnet ({}) has no room for {}", to_text(subnet), name),
         "give it a shorter prefix, or give the devices addresses in the inventory"});
  }
  return Ipv4{index_of(subnet.address) + static_cast<std::uint32_t>(offset)};
}

void require_own_addresses(const InventorySpec& inventory,
                           const std::vector<ManagedDevice>& devices,
                           std::map<DeviceId, InventoryRow>& rows) {
  std::map<Ipv4, const ManagedDevice*> owners{{inventory.gateway, nullptr}};
  for (const ManagedDevice& device : devices) {
    const auto [owner, is_new] = owners.emplace(device.address, &device);
    if (is_new) {
      continue;
    }
    const ManagedDevice* other = owner->second;
    const InventoryRow& row =
        rows[other != nullptr && !rows[device.id].address ? other->id : device.id];
    throw InputError(
        {"repeated_address", row.address ? row.where : inventory.subnet.where,
         fmt::format("{} and {} both have the address {}", device.name,
                     other == nullptr ? "the gateway" : other->name, to_text(device.address)),
         "give one of them another, in the inventory's column 'address'"});
  }
}

void warn_of_missing_macs(const InventorySpec& inventory, const std::vector<ManagedDevice>& devices,
                          Warnings& warnings) {
  std::vector<std::string> names;
  for (const ManagedDevice& device : devices) {
    if (device.mac.empty()) {
      names.push_back(device.name);
    }
  }
  if (!names.empty()) {
    warnings.push_back(
        {"not_in_inventory",
         {inventory.list.path},
         fmt::format("it has no MAC address for {}, which DHCP will not answer: {}",
                     counted(std::ssize(names), "device"), in_quotes(compact_host_list(names))),
         "add their rows; management.csv lists every switch"});
  }
}

}  // namespace

std::vector<ManagedDevice> plan_management(const Spec& spec, const Fabric& fabric,
                                           Warnings& warnings) {
  const InventorySpec& inventory = spec.inventory;
  if (!inventory.is_given()) {
    return {};
  }
  std::map<DeviceId, InventoryRow> rows;
  for (const InventoryRow& row : read_inventory(inventory, fabric, warnings)) {
    rows.emplace(row.device, row);
  }
  const ManagementLayout layout(spec, fabric);
  std::vector<ManagedDevice> devices;
  for (const DeviceId id : fabric.devices.ids()) {
    if (rows.contains(id) || (!fabric.is_host(id) && fabric.chassis(id) == id)) {
      const InventoryRow& row = rows[id];
      const std::string name = plain_name(fabric.devices[id].name);
      devices.push_back(
          {id, name, row.serial, row.mac,
           row.address ? *row.address : address_at(inventory, layout.offset_of(id), name)});
    }
  }
  require_own_addresses(inventory, devices, rows);
  warn_of_missing_macs(inventory, devices, warnings);
  return devices;
}

}  // namespace railfab
