#pragma once
#include "core/progress.h"
#include "sim/flow/sharing_problem.h"
#include "sim/flow/timetable.h"

namespace railfab {

/// A tenth of a second's work.
constexpr std::int64_t kRatesAlwaysExact = 1 << 20;

/// Runs the timetable's flows to their ends, at rates that are max-min fair at every moment. A
/// flow with no demands or no bytes ends as it begins.
///
/// It is exact until it has set `exact_rates` rates. After that, a crowd of flows that will end
/// before another begins goes through a Drain, where that is quicker.
void run_flows(const SharingProblem& problem, Timetable& timetable, Progress& progress,
               std::int64_t exact_rates = kRatesAlwaysExact);

/// The most that it takes beside the problem and the timetable.
Bytes memory_to_run_flows(ProblemSize size);

}  // namespace railfab
