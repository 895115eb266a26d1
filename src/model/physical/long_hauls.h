#pragma once
#include "model/physical/plant.h"

namespace railfab {

/// What arrives at a lossless port after it asks for a pause, or on InfiniBand the credit that
/// keeps the link full. A lower bound: it leaves out the chip's own delay and its cells' waste.
Bytes port_headroom(Technology technology, BitRate speed, Metres length);

/// One for each tier with a reach. Warns where a switch's buffer cannot hold its ports' headroom.
std::vector<LongHaul> find_long_hauls(const Spec& spec, const Fabric& fabric, const Plant& plant,
                                      Warnings& warnings);

}  // namespace railfab
