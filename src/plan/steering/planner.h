// SRv6 paths. Choosing an uplink for each flow of a two-tier Clos is colouring the edges of the
// graph from sending to receiving leaves, with one colour for each uplink. Higher tiers repeat
// that, one tier at a time, for the flows that have not yet met. Other fabrics, and those
// with failures, get a heuristic.
#pragma once
#include <span>
#include <vector>

#include "plan/workload/schedule.h"

namespace railfab {

/// A path for each connection of a schedule, in the schedule's order.
class PlannedPaths {
 public:
  std::span<const ArcId> operator[](std::size_t connection) const {
    return {arcs_.data() + ends_[connection], arcs_.data() + ends_[connection + 1]};
  }
  void add(const Path& path) {
    arcs_.insert(arcs_.end(), path.begin(), path.end());
    ends_.push_back(static_cast<std::uint32_t>(arcs_.size()));
  }

 private:
  std::vector<std::uint32_t> ends_{0};
  std::vector<ArcId> arcs_;
};

PlannedPaths plan_paths(const Forwarding& forwarding, const Schedule& schedule, Progress& progress);

}  // namespace railfab
