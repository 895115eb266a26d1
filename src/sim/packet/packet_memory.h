#pragma once
#include "sim/scenario.h"

namespace railfab {

/// What a run of the packet engine takes at its peak. `joins_planes` is as for PacketTraffic.
Bytes memory_for_packets(const Scenario& scenario, bool joins_planes, Progress& progress);

}  // namespace railfab
