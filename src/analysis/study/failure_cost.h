// GPU-hours lost a year, from the user's own rates. railfab has no rates of its own.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "model/spec/spec.h"

namespace railfab {

/// How many instances of a kind there are whose failure stops the job.
struct Exposure {
  Component component{};
  double fatal_instances = 0;
};

struct ComponentLoss {
  Component component{};
  double fatal_instances = 0;
  double failures_per_year = 0;
  double stops_per_year = 0;
  double gpu_hours = 0;
};

struct YearlyLoss {
  /// The keys without which there is no estimate. When there are any, the rest is empty.
  std::vector<std::string> missing_keys;
  /// Half a checkpoint interval, and the restart.
  Seconds lost_per_stop{};
  /// The largest first.
  std::vector<ComponentLoss> components;
  /// Those that can stop the job and have no rate, and so are not counted.
  std::vector<Component> unrated;
  double stops_per_year = 0;
  double gpu_hours = 0;
  /// Of the job's GPU-hours in a year.
  double share = 0;
};

YearlyLoss estimate_yearly_loss(const ReliabilitySpec& reliability,
                                const std::vector<Exposure>& exposures, int job_gpus);

}  // namespace railfab
