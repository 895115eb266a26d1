#include "model/fabric/naming.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/random.h"

namespace railfab {
namespace {

// 0 unless the device is a switch that runs SONiC.
int sonic_lanes(const Fabric& fabric, DeviceId id) {
  const Device& device = fabric.devices[id];
  if (device.tier == 0) {
    return 0;
  }
  const Network& network = fabric.networks[device.network];
  return network.settings.os.value == NetworkOs::sonic
             ? lanes_per_port(network.tiers[device.tier - 1].model)
             : 0;
}

std::string derived_port_name(const Fabric& fabric, LinkId link, const Endpoint& end) {
  if (const int lanes = sonic_lanes(fabric, end.device); lanes != 0) {
    std::string name = "Ethernet";
    name += fmt::format_int(end.port * lanes + end.leg * (lanes / end.legs)).c_str();
    // SONiC has no name for more legs than lanes, and its target refuses them.
    return end.legs > lanes ? fmt::format("{}s{}", name, end.leg) : name;
  }
  const bool on_host = fabric.is_host(end.device);
  const NetworkId network = fabric.network_of(link);
  std::string name = on_host ? "nic" : "swp";
  if (on_host && network != kBackend) {
    name = fabric.networks[network].name;
  }
  name += fmt::format_int(on_host ? end.port : end.port + 1).c_str();
  if (end.legs > 1) {
    name += on_host ? 'p' : 's';
    name += fmt::format_int(end.leg).c_str();
  }
  return name;
}

}  // namespace

int lanes_per_port(const SwitchSpec& model) {
  if (model.platform.lanes != 0) {
    return model.platform.lanes;
  }
  // OSFP and QSFP-DD have 8 lanes, QSFP 4 and SFP 1.
  if (model.speed.value >= gbps(400)) {
    return 8;
  }
  return model.speed.value >= gbps(40) ? 4 : 1;
}

std::string numbered_name(std::string_view prefix, int index, int total, int least_digits) {
  const auto digits = static_cast<int>(fmt::format_int(total).size());
  return fmt::format("{}{:0{}}", prefix, index + 1, std::max(digits, least_digits));
}

std::string port_name(const Fabric& fabric, ArcId arc) {
  if (const auto chosen = fabric.port_names.find(arc); chosen != fabric.port_names.end()) {
    return chosen->second;
  }
  return derived_port_name(fabric, link_of(arc), fabric.tail(arc));
}

std::string port_name_without_leg(const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  return fabric.port_names.contains(arc)
             ? port_name(fabric, arc)
             : derived_port_name(fabric, link_of(arc), {end.device, end.port});
}

int port_number_in(const Fabric& fabric, DeviceId device, std::string_view name) {
  int number = 0;
  std::from_chars(name.data() + std::min(name.find_first_of("0123456789"), name.size()),
                  name.data() + name.size(), number);
  if (const int lanes = sonic_lanes(fabric, device); lanes != 0) {
    return number / lanes;
  }
  return fabric.is_host(device) ? number : number - 1;
}

std::string plain_name(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; }, '-');
  if (std::ranges::any_of(name, [](unsigned char c) { return c > 0x7f; })) {
    // Otherwise all such names of one length would be the same.
    plain = fmt::format("{:.50}-{:08x}", plain, hash_name(name) >> 32);
  }
  return std::isalnum(static_cast<unsigned char>(plain[0])) == 0 ? 'x' + plain : plain;
}

std::string device_and_port(const Fabric& fabric, ArcId arc) {
  return fabric.devices[fabric.chassis(fabric.tail(arc).device)].name + ':' +
         port_name(fabric, arc);
}

std::vector<std::string> plain_names(const Fabric& fabric, std::span<const DeviceId> devices) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const DeviceId device : devices) {
    names.push_back(plain_name(fabric.devices[device].name));
  }
  return names;
}

}  // namespace railfab
