// One network's part of a design.
#pragma once
#include "front/report/json.h"

namespace railfab {

Json network_json(const Fabric& fabric, NetworkId id);
std::string network_text(const Fabric& fabric, NetworkId id);

}  // namespace railfab
