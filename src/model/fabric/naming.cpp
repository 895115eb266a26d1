#include "model/fabric/naming.h"

#include <fmt/format.h>

#include <algorithm>

namespace railfab {

std::string numbered_name(std::string_view prefix, int index, int total, int least_digits) {
  const auto digits = static_cast<int>(fmt::format_int(total).size());
  return fmt::format("{}{:0{}}", prefix, index + 1, std::max(digits, least_digits));
}

std::string port_name(const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  const bool on_host = fabric.is_host(end.device);
  std::string name = on_host ? "nic" : "swp";
  name += fmt::format_int(on_host ? end.port : end.port + 1).c_str();
  if (end.legs > 1) {
    name += on_host ? 'p' : 's';
    name += fmt::format_int(end.leg).c_str();
  }
  return name;
}

std::string device_and_port(const Fabric& fabric, ArcId arc) {
  return fabric.devices[fabric.tail(arc).device].name + ':' + port_name(fabric, arc);
}

}  // namespace railfab
