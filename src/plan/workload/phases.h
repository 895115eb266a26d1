// From calls of NCCL, and from flows, to phases.
#pragma once
#include <map>

#include "core/memory_budget.h"
#include "plan/workload/flow_file.h"
#include "plan/workload/job_plan.h"
#include "plan/workload/operation.h"

namespace railfab {

/// Of all of a workload's phases, which are held in memory.
constexpr std::int64_t kMostPhaseTransfers = 1 << 24;

/// Communicators of one kind, each with its GPUs in rank order.
using GpuGroups = std::vector<std::vector<GpuId>>;

/// Cuts `gpus` into groups of `size`, whose members are `stride` apart, and adds them.
void add_groups(GpuGroups& groups, std::span<const GpuId> gpus, int size, int stride = 1);

/// What the flags and the spec say about a workload's traffic.
struct TrafficSettings {
  Conditions conditions;
  NcclSettings nccl;
  /// Flows are bare queue pairs, which only these two flags change.
  std::optional<int> flow_qps;
  std::optional<bool> flow_pxn;
  std::uint64_t seed = 0;
  /// As of before the first phase.
  MemoryBudget memory;
};

/// A phase's name, and the communicators that run it: those of one job and one `role` are the same.
struct PhaseLabel {
  std::string name;
  const JobSpec& job;
  std::optional<Parallelism> role;
};

class PhaseMaker {
 public:
  PhaseMaker(const Fabric& model, TrafficSettings wanted, Progress& progress)
      : fabric(model), settings(std::move(wanted)), progress_(progress) {}

  Phase collective(const PhaseLabel& label, const GpuGroups& groups, const Collective& collective,
                   double bytes);
  /// Each rank sends `bytes` to the next, or to the one before. Only with `wraps` do the ends meet.
  Phase to_neighbours(const PhaseLabel& label, const GpuGroups& groups, double bytes, bool forwards,
                      bool wraps);
  /// Each rank sends every rank its share of `bytes`, or gets that much `back`.
  Phase exchange(const PhaseLabel& label, const GpuGroups& groups, double bytes,
                 const std::vector<double>& shares, bool back);
  /// All are on one network.
  Phase flows(const PhaseLabel& label, const std::vector<Flow>& flows);

  const Forwarding& forwarding(NetworkId network);
  /// Throws unless the workload may have so many transfers more.
  void require_room(std::int64_t transfers, const JobSpec& job) const;

  const Fabric& fabric;
  const TrafficSettings settings;

 private:
  using PlanOperation = std::function<Operation(const Job&, const std::vector<GpuId>&)>;

  Phase of_operations(const PhaseLabel& label, const GpuGroups& groups, double bytes,
                      const PlanOperation& plan);
  void admit(const PhaseLabel& label, Phase& phase);

  Progress& progress_;
  std::map<NetworkId, Forwarding> forwardings_;
  std::int64_t transfers_ = 0;
};

/// Rounded, and at least one.
Bytes whole_bytes(double bytes, const JobSpec& job);

}  // namespace railfab
