#include "analysis/study/failure_cost.h"

#include <map>

namespace railfab {

YearlyLoss estimate_yearly_loss(const ReliabilitySpec& reliability,
                                const std::vector<Exposure>& exposures, int job_gpus) {
  using Hours = std::chrono::duration<double, std::ratio<3600>>;
  constexpr Hours kYear = std::chrono::days{365};
  YearlyLoss loss;
  if (reliability.failures_per_year.empty()) {
    loss.missing_keys.emplace_back("reliability.failures_per_year");
  }
  if (!reliability.checkpoint_interval) {
    loss.missing_keys.emplace_back("reliability.checkpoint_interval");
  }
  if (!reliability.restart_time) {
    loss.missing_keys.emplace_back("reliability.restart_time");
  }
  if (!loss.missing_keys.empty()) {
    return loss;
  }
  loss.lost_per_stop = reliability.checkpoint_interval->value / 2 + reliability.restart_time->value;
  const Hours each = loss.lost_per_stop;

  std::map<Component, double> fatal;
  for (const Exposure& exposure : exposures) {
    fatal[exposure.component] += exposure.fatal_instances;
  }
  for (const auto& [component, instances] : fatal) {
    const auto rate = reliability.failures_per_year.find(component);
    if (rate != reliability.failures_per_year.end()) {
      const double stops = instances * rate->second;
      loss.components.push_back(
          {component, instances, rate->second, stops, stops * each.count() * job_gpus});
      loss.stops_per_year += stops;
    } else if (instances > 0) {
      loss.unrated.push_back(component);
    }
  }
  std::ranges::stable_sort(loss.components, std::greater{}, &ComponentLoss::gpu_hours);
  loss.gpu_hours = loss.stops_per_year * each.count() * job_gpus;
  loss.share = loss.stops_per_year * (each / kYear);
  return loss;
}

}  // namespace railfab
