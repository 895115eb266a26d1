#include "model/fabric/switch_model.h"

#include <fmt/core.h>

namespace railfab {

const SwitchSpec& model_of_switch(const Fabric& fabric, DeviceId switch_id) {
  const Device& device = fabric.devices[switch_id];
  return fabric.networks[device.network].tiers[device.tier - 1].model;
}

std::string switch_title(const SwitchSpec& model) {
  return model.model.empty()
             ? fmt::format("the {} x {} switch", model.ports.value, to_text(model.speed.value))
             : "the " + model.model;
}

}  // namespace railfab
