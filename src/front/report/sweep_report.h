#pragma once
#include "core/text.h"
#include "front/report/format.h"
#include "front/report/sweep_results.h"

namespace railfab {

/// `files` are those written beside the database.
std::string format_sweep(const SweepResults& results, std::size_t reused,
                         const std::vector<File>& files, Format format);

/// For standard error: the first few distinct errors, each with the points that it stopped.
std::string sweep_failures(const SweepResults& results);

/// A row for each size or job of each point, and one for a point that failed.
std::string sweep_csv(const SweepResults& results);

}  // namespace railfab
