// The plant's part of a design.
#pragma once
#include "front/report/json.h"
#include "model/physical/plant.h"

namespace railfab {

Json plant_json(const Spec& spec, const Fabric& fabric, const Plant& plant);
std::string plant_text(const Spec& spec, const Fabric& fabric, const Plant& plant);

/// "$1,200"
std::string whole_dollars(Dollars amount);

}  // namespace railfab
