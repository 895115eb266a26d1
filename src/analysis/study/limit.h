#pragma once
#include <string>

#include "analysis/study/trials.h"
#include "plan/workload/protocol.h"

namespace railfab {

/// What limits a result, in words.
struct Limit {
  /// nic, scale_up, fabric, collision, latency or distance.
  std::string kind;
  std::string description;
};

/// Of the median trial.
Limit describe_limit(const Fabric& fabric, const Trials& trials);

/// Of one size of a collective, given what limits its bandwidth.
Limit describe_limit(const Timing& timing, const Pipeline& pipeline, Limit bandwidth);

}  // namespace railfab
