#pragma once
#include <string>

#include "model/fabric/fabric.h"

namespace railfab {

const SwitchSpec& model_of_switch(const Fabric& fabric, DeviceId switch_id);

/// "the sn5600", or "the 64 x 400G switch".
std::string switch_title(const SwitchSpec& model);

}  // namespace railfab
