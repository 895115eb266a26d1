// Where the racks stand, and so how long a cable must be.
#pragma once
#include "model/physical/plant.h"

namespace railfab {

/// Fills in the plant's racks, feeds and mounts.
void lay_out_floor(const Spec& spec, const Fabric& fabric, Plant& plant);

/// The stock length that each link needs: up to the tray, along the rows and aisles, and down.
IdVector<LinkId, Metres> measure_links(const Spec& spec, const Fabric& fabric, const Plant& plant);

}  // namespace railfab
