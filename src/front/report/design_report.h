#pragma once
#include <string>

#include "analysis/study/cluster.h"
#include "front/report/format.h"
#include "model/physical/plant.h"

namespace railfab {

std::string format_design(const Cluster& cluster, const Plant& plant, Format format);

}  // namespace railfab
