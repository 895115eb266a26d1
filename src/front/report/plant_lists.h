#pragma once
#include <string>

#include "model/physical/plant.h"

namespace railfab {

/// One row for each link, so for each leg of a cable that splits.
std::string cables_csv(const Spec& spec, const Fabric& fabric, const Plant& plant);
std::string bom_csv(const Plant& plant);

}  // namespace railfab
