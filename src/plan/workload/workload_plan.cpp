#include "plan/workload/workload_plan.h"

#include <fmt/core.h>

#include <set>

#include "core/random.h"
#include "plan/workload/job_kinds.h"
#include "plan/workload/placement.h"
#include "plan/workload/training_layout.h"

namespace railfab {
namespace {

using ServerList = std::vector<DeviceId>;

Placement placement_of(const Fabric& fabric, const JobSpec& job) {
  Placement placement{job.hosts, servers_wanted(fabric, job)};
  if (job.order) {
    placement.order = choose(*job.order, "the placement", kServerOrders).value;
  }
  return placement;
}

std::vector<ServerList> place_jobs(const Fabric& fabric, const Workload& workload,
                                   const std::optional<Text>& hosts, std::uint64_t seed) {
  std::vector<ServerList> placed(workload.size());
  ServerList free = find_servers(fabric, hosts);
  const auto place = [&](std::size_t index, ServerList candidates) {
    const JobSpec& job = workload[index];
    if (candidates.empty()) {
      throw InfeasibleError(
          {.where = job.where,
           .cause = "the other jobs leave no server for " + in_quotes(job.name),
           .fix = "give each job its 'servers', or share them with 'servers_of'"});
    }
    placed[index] =
        choose_servers(std::move(candidates), placement_of(fabric, job), draw(seed, index));
    const std::set<DeviceId> taken(placed[index].begin(), placed[index].end());
    std::erase_if(free, [&](DeviceId server) { return taken.contains(server); });
  };
  for (std::size_t index = 0; index < workload.size(); ++index) {
    if (workload[index].hosts) {
      place(index, find_servers(fabric, workload[index].hosts));
    }
  }
  for (std::size_t index = 0; index < workload.size(); ++index) {
    const JobSpec& job = workload[index];
    if (job.servers_of) {
      placed[index] = placed[*job.servers_of];
    } else if (!job.hosts && !std::holds_alternative<FlowsSpec>(job.work)) {
      place(index, free);
    }
  }
  return placed;
}

struct PlanOfKind {
  const JobSpec& job;
  std::vector<GpuId> gpus;
  PhaseMaker& maker;
  Warnings& warnings;

  JobPlan operator()(const TrainingSpec& work) const {
    return plan_training(job, work, gpus, maker);
  }
  JobPlan operator()(const ExpertsSpec& work) const { return plan_experts(job, work, gpus, maker); }
  JobPlan operator()(const CheckpointSpec& work) const {
    return plan_checkpoint(job, work, gpus, maker);
  }
  JobPlan operator()(const KvCacheSpec& work) const {
    return plan_kv_cache(job, work, gpus, maker);
  }
  JobPlan operator()(const CollectiveSpec& work) const {
    return plan_collective(job, work, gpus, maker);
  }
  JobPlan operator()(const FlowsSpec& work) const { return plan_flows(job, work, maker, warnings); }
};

}  // namespace

std::optional<Located<int>> servers_wanted(const Fabric& fabric, const JobSpec& job) {
  const auto* training = std::get_if<TrainingSpec>(&job.work);
  const auto gpus = training == nullptr || job.servers ? std::nullopt : gpus_needed(job, *training);
  if (!gpus) {
    return job.servers;
  }
  const int each = job.gpus_per_server ? job.gpus_per_server->value : fabric.servers.gpus;
  return Located<int>{divide_up(*gpus, each), job.where};
}

std::vector<JobPlan> plan_workload(const Workload& workload, const std::optional<Text>& hosts,
                                   PhaseMaker& maker, Warnings& warnings) {
  const auto placed = place_jobs(maker.fabric, workload, hosts, maker.settings.seed);
  std::vector<JobPlan> plans;
  for (std::size_t index = 0; index < workload.size(); ++index) {
    const JobSpec& job = workload[index];
    const auto gpus = gpus_on(maker.fabric, placed[index], job.gpus_per_server);
    for (const GpuId gpu : gpus) {
      require_alive(maker.forwarding(kBackend), gpu);
    }
    JobPlan& plan =
        plans.emplace_back(std::visit(PlanOfKind{job, gpus, maker, warnings}, job.work));
    for (Span& span : plan.spans) {
      std::erase_if(span.calls, [](const PhaseCalls& call) { return call.count <= 0; });
    }
  }
  return plans;
}

}  // namespace railfab
