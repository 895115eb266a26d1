#include "model/fabric/naming.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/random.h"

namespace railfab {

std::string numbered_name(std::string_view prefix, int index, int total, int least_digits) {
  const auto digits = static_cast<int>(fmt::format_int(total).size());
  return fmt::format("{}{:0{}}", prefix, index + 1, std::max(digits, least_digits));
}

std::string port_name(const Fabric& fabric, ArcId arc) {
  if (const auto chosen = fabric.port_names.find(arc); chosen != fabric.port_names.end()) {
    return chosen->second;
  }
  const Endpoint& end = fabric.tail(arc);
  const bool on_host = fabric.is_host(end.device);
  const NetworkId network = fabric.network_of(link_of(arc));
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

}  // namespace railfab
