#pragma once
#include "model/physical/part_shelf.h"

namespace railfab {

/// Counts what is installed into the plant's parts and totals. Parts that were only priced are
/// left out, so the cages' and cables' part ids change.
void draw_up_bill(const Spec& spec, const Fabric& fabric, PartShelf& shelf, Plant& plant,
                  Warnings& warnings);

}  // namespace railfab
