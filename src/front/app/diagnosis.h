#pragma once
#include <span>

#include "analysis/study/cluster.h"
#include "core/progress.h"
#include "core/text.h"

namespace railfab {

/// What `diagnose --json` prints for one or more files, with `cluster` for --spec. It opens none.
std::string diagnose_in_memory(std::span<const File> files, const Cluster* cluster,
                               Warnings& warnings, Progress& progress);

}  // namespace railfab
