// Growth moves nothing, because the plant is planned for the full-grown fabric and today's is the
// part of it that exists. Even a cable's medium may depend on a leg that is not plugged in yet.
#pragma once
#include <optional>

#include "model/physical/plant.h"

namespace railfab {

/// The fabric at `servers.max_count`; empty where that is today's.
std::optional<Fabric> full_grown_fabric(const Spec& spec);

/// Keeps every rack, and the mounts, cages and cables that `today` uses.
Plant installed_part(Plant planned, const Fabric& full_grown, const Fabric& today);

}  // namespace railfab
