#pragma once
#include <string>

#include "analysis/study/overview.h"
#include "front/report/format.h"
#include "model/physical/plant.h"

namespace railfab {

/// What `railfab build` prints once `files` are in `folder`.
std::string format_build(const Cluster& cluster, const Plant& plant, const Overview& overview,
                         const std::string& folder, const std::vector<File>& files, Format format);

}  // namespace railfab
