#pragma once
#include "core/progress.h"
#include "core/units.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

struct FlowTask {
  Seconds start{};
  double bytes = 0;
};

struct FlowEnd {
  Seconds time{};
  /// kNoId for a flow with no demands, which ends as it starts.
  ResourceId bottleneck = kNoId<ResourceId>;
};

/// Runs every flow to its end, with rates that are max-min fair at every moment.
IdVector<FlowId, FlowEnd> run_flows(const SharingProblem& problem,
                                    const IdVector<FlowId, FlowTask>& tasks, Progress& progress);

}  // namespace railfab
