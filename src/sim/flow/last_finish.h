#pragma once
#include <algorithm>
#include <optional>
#include <span>

#include "sim/flow/event_loop.h"

namespace railfab {

struct LastFinish {
  Seconds time{};
  ResourceId bottleneck{};
};

/// Often finds when the last flow ends in one pass, without storing a flow or solving for rates.
///
/// No flow can be done before the busiest resource has moved its bytes. And max-min sharing never
/// gives a flow less than an equal share of its most crowded resource, so all are done by the time
/// that the largest flow on each resource would take at that share. When flows start together and
/// those on the busiest resource are of one size, as in a collective, the two times are equal.
class LastFinishBounds {
 public:
  explicit LastFinishBounds(const IdVector<ResourceId, double>& capacities)
      : capacities_(capacities), totals_(capacities.size()) {}

  void add(const FlowTask& task, std::span<const Demand> demands) {
    start_together_ = start_together_ && task.start == Seconds{};
    for (const auto [resource, weight] : demands) {
      Totals& totals = totals_[resource];
      totals.bytes += weight * task.bytes;
      totals.weight += weight;
      totals.largest = std::max(totals.largest, task.bytes);
      ++totals.users;
    }
  }

  std::int64_t users(ResourceId resource) const { return totals_[resource].users; }

  Seconds busy(ResourceId resource) const {
    return Seconds{totals_[resource].bytes / capacities_[resource]};
  }

  /// Empty unless the two times meet.
  std::optional<LastFinish> exact() const;

 private:
  struct Totals {
    double bytes = 0;
    double weight = 0;
    double largest = 0;
    std::int64_t users = 0;
  };

  const IdVector<ResourceId, double>& capacities_;
  IdVector<ResourceId, Totals> totals_;
  bool start_together_ = true;
};

}  // namespace railfab
