#pragma once
#include <string>

#include "analysis/study/trials.h"

namespace railfab {

/// What limits a result, in words.
struct Limit {
  /// nic, scale_up, fabric, collision or latency.
  std::string kind;
  std::string description;
};

/// Of the median trial.
Limit describe_limit(const Fabric& fabric, const Trials& trials);

}  // namespace railfab
