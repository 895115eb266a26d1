#pragma once
#include "core/text.h"
#include "front/report/sweep_results.h"

namespace railfab {

/// SVG files under plots/. For each workload, or each job of one: its result against each axis,
/// against the size, and against the network's cost.
std::vector<File> sweep_plots(const SweepResults& results, Warnings& warnings);

}  // namespace railfab
