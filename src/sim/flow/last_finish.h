#pragma once
#include <algorithm>
#include <span>

#include "core/units.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

/// Two bounds on when the last flow ends, if all start together.
///
/// No flow can be done before the busiest resource has moved its bytes. And max-min sharing never
/// gives a flow less than an equal share of its most crowded resource, so all are done by the time
/// that the largest flow on each resource would take at that share. When those on the busiest
/// resource are of one size, as in a collective, the two times are equal. A flow's own top rate
/// puts the same floor under both.
struct LastFinish {
  Seconds earliest{};
  Seconds latest{};
  ResourceId bottleneck = kOwnRate;
  /// The demands on it.
  std::int64_t transfers = 0;

  /// Takes in the bounds of other resources.
  void include(const LastFinish& other);
  bool is_exact() const;
};

/// What flows put on each resource, without storing a flow.
class ResourceTotals {
 public:
  /// For the first `count` resources.
  ResourceTotals(const IdVector<ResourceId, double>& capacities, std::size_t count)
      : capacities_(capacities), totals_(count) {}

  static Bytes memory_for(std::size_t count) {
    return total_of({room_for<Totals>(count), room_to_grow<ResourceId>(count)});
  }

  void add(double bytes, std::span<const Demand> demands) {
    for (const auto [resource, weight] : demands) {
      Totals& totals = totals_[resource];
      totals.bytes += weight * bytes;
      totals.weight += weight;
      totals.largest = std::max(totals.largest, bytes);
      if (totals.users++ == 0) {
        used_.push_back(resource);
      }
    }
  }
  void clear();

  LastFinish last_finish() const;

 private:
  struct Totals {
    double bytes = 0;
    double weight = 0;
    double largest = 0;
    std::int64_t users = 0;
  };

  const IdVector<ResourceId, double>& capacities_;
  IdVector<ResourceId, Totals> totals_;
  std::vector<ResourceId> used_;
};

}  // namespace railfab
