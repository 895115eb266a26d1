// Everything that goes onto a device, as files in memory.
#pragma once
#include <vector>

#include "core/progress.h"
#include "core/text.h"
#include "plan/addressing/address_plan.h"

namespace railfab {

/// `<switch>/frr.conf` for every switch that BGP can route, and `nccl.env`. A warning says why
/// any network gets none.
std::vector<File> render_configs(const Fabric& fabric, const AddressPlan& addresses,
                                 const NcclSpec& nccl, Warnings& warnings, Progress& progress);

}  // namespace railfab
