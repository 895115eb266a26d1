#pragma once
#include "core/progress.h"
#include "core/units.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

struct FlowTask {
  Seconds start{};
  double bytes = 0;
};

/// When each flow ends, with rates that are max-min fair at every moment. A flow with no demands
/// ends as it starts.
IdVector<FlowId, Seconds> run_flows(const SharingProblem& problem,
                                    const IdVector<FlowId, FlowTask>& tasks, Progress& progress);

}  // namespace railfab
