#pragma once
#include <string>

#include "model/fabric/fabric.h"

namespace railfab {

/// KEY=value lines for every host, each under its reason: what the prediction assumed.
std::string render_nccl_env(const Fabric& fabric, const NcclSpec& nccl);

}  // namespace railfab
