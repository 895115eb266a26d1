// What jobs send, as the flat list that paths are planned for.
#pragma once
#include <span>
#include <vector>

#include "plan/workload/flow_file.h"
#include "plan/workload/job_plan.h"

namespace railfab {

/// What one queue pair sends on one plane in one phase of its job.
struct JobFlow {
  /// kNoId at a node without GPUs.
  GpuId source = kNoId<GpuId>;
  GpuId destination = kNoId<GpuId>;
  /// The two NICs' links. Both are kNoId for a flow that stays in its scale-up domain.
  LinkId from = kNoId<LinkId>;
  LinkId to = kNoId<LinkId>;
  double bytes = 0;
  /// With the two links, it names the queue pair, which several phases may use.
  std::uint32_t queue_pair = 0;
  /// Flows that users see as one are neighbours and have the same number: a flow file's row, or a
  /// queue pair on all its planes.
  std::uint32_t row = 0;
  /// Its place in the workload.
  int job = 0;
  /// A job's phases never overlap, so they may use the same links. Its heaviest phase is in round
  /// 0, the next in round 1, and so on. The flows of one round are planned together.
  int round = 0;
  /// The sender's.
  int tenant = 0;
  TrafficClass traffic_class{};

  bool uses_network() const { return from != kNoId<LinkId>; }
};

/// One for each connection, in the schedule's order. With `rows`, the schedule is theirs, and a row
/// without a connection gets a flow too.
std::vector<JobFlow> flows_of(const Fabric& fabric, const Schedule& schedule, Progress& progress,
                              std::span<const Flow> rows = {});

/// In all its phases.
std::int64_t connections_of(const JobPlan& plan);

/// Appends one for each connection, phase by phase.
void add_job_flows(const Fabric& fabric, const JobPlan& plan, int job, std::vector<JobFlow>& flows,
                   Progress& progress);

/// For each flow, the place of the first that has its links and class and, with `by_queue_pair`,
/// its job and queue pair.
std::vector<std::uint32_t> first_alike(std::span<const JobFlow> flows, bool by_queue_pair);

/// Numbers the queue pairs between each two NIC ports from 0, in the order of their first flows.
void number_queue_pairs(std::span<JobFlow> flows);

}  // namespace railfab
