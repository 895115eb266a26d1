#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

/// The most GPUs that one backend switch's failure cuts off or stops: those with no link to any
/// other leaf, and those behind a leaf that has no other switch above it. Where no switch joins
/// the rails, nothing gets round a lost rail, so their whole scale-up domains stop.
int blast_radius(const Fabric& fabric);

}  // namespace railfab
