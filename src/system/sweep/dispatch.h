#pragma once
#include "system/sweep/crew.h"

namespace railfab {

struct SweepWork {
  /// In the order in which they start.
  std::vector<std::size_t> points;
  RunPoint run;
  /// From which the other ranks make their own `run`.
  PipeMessage briefing;
  /// Gets each point's result once, within about a second, in no fixed order.
  std::function<void(std::vector<PointResult>)> save;
};

struct RankShare {
  std::string machine;
  int workers = 0;
};

/// For the leader: runs every point, and returns how many each rank ran. A point that crashes or
/// lacks memory is tried again beside half as many, until it is alone on a machine, so that its
/// result does not depend on what ran beside it. On Ctrl-C, what has finished is saved.
std::vector<int> dispatch_points(const SweepWork& work, const std::vector<RankShare>& ranks,
                                 MpiCourier* courier, Progress& progress);

}  // namespace railfab
