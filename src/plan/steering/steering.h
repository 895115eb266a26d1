// Plans only what a headend can tell apart: flows that look alike to it get the same path.
#pragma once
#include "core/memory_budget.h"
#include "plan/steering/job_flows.h"
#include "plan/steering/planner.h"

namespace railfab {

constexpr std::int64_t kMostPlannedPaths = 1 << 23;

/// How one network's flows are steered.
struct Steering {
  Headend headend{};
  /// Its classes are numbered as `TrafficClass`, and its tenants as `Fabric::tenants`.
  PathPolicy policy;
  /// Above 1, a NIC sprays over so many, and a leaf picks one by the source port.
  int paths_per_flow = 1;
  ByTrafficClass<int> dscp{};
  std::uint32_t sid_block = 0;

  bool sprays() const { return paths_per_flow > 1 && headend == Headend::nic; }
};

/// The flow uses the network.
inline PathRequest request_of(const JobFlow& flow) {
  return {flow.from, flow.to, flow.bytes, static_cast<int>(flow.traffic_class), flow.tenant};
}

/// The fix of a plan that has no room.
std::string_view plan_less(int paths_per_flow);

/// Throws beyond `kMostPlannedPaths`, and unless `memory` has room to list and steer the flows.
void require_room_for_paths(std::int64_t flows, int paths_per_flow, const MemoryBudget& memory);

/// What `steer` takes at its peak, beside the flows.
Bytes memory_to_steer(std::int64_t flows, int paths_per_flow);

/// `paths` has `paths_per_flow` for each flow, in their order. The figures are the highest of any
/// round, and count each path of a set as a flow.
PathPlan steer(const Forwarding& forwarding, std::span<const JobFlow> flows,
               const Steering& steering, const ArcLoads& earlier, Progress& progress);

/// One for each of `paths`; empty where there is no other way. Flows that share a path share its
/// backup. Pinned routes have none: they fall back on the fabric's own routes. Nor have the
/// paths of a sprayed set, which back each other up.
PlannedPaths plan_backups(const Forwarding& forwarding, std::span<const JobFlow> flows,
                          const PlannedPaths& paths, const Steering& steering,
                          const ArcLoads& earlier, Progress& progress);

}  // namespace railfab
