#pragma once
#include <string>

#include "front/report/format.h"
#include "model/fabric/fabric.h"

namespace railfab {

std::string format_design(const Fabric& fabric, Format format);

}  // namespace railfab
