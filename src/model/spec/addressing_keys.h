#pragma once
#include "model/spec/addressing_spec.h"
#include "model/spec/keys.h"

namespace railfab {

Key addressing_section(AddressingSpec& addressing);
Key inventory_section(InventorySpec& inventory, const Loader& load);

}  // namespace railfab
