#include "model/physical/cable_name.h"

#include <fmt/format.h>

namespace railfab {

std::string cable_name(const Fabric& fabric, const Plant& plant, const Cable& cable) {
  const ArcId arc = plant.cage_arcs[cable.trunk][0];
  const DeviceId device = fabric.tail(arc).device;
  const NetworkId network = fabric.network_of(link_of(arc));
  std::string name = fabric.devices[device].name + ':';
  if (fabric.is_host(device) && network != kBackend) {
    name += fabric.networks[network].name + '-';
  }
  name += "cage";
  name += fmt::format_int(plant.cages[cable.trunk].number + 1).c_str();
  if (cable.connector) {
    name += *cable.connector == 0 ? 'a' : 'b';
  }
  return name;
}

}  // namespace railfab
