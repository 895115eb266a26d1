#pragma once
#include "analysis/study/cluster.h"
#include "core/text.h"
#include "front/app/request.h"
#include "model/physical/plant.h"

namespace railfab {

/// What `design -o` writes, and `build` starts from.
std::vector<File> design_files(const Cluster& cluster, const Plant& plant);

/// Replaces the folder of --output.
void write_outputs(const Request& request, const std::vector<File>& files, Warnings& warnings,
                   Progress& progress);

}  // namespace railfab
