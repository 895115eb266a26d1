#pragma once
#include "model/physical/plant.h"

namespace railfab {

/// `leaf01:cage3b`, after its trunk, which no growth moves.
std::string cable_name(const Fabric& fabric, const Plant& plant, const Cable& cable);

}  // namespace railfab
