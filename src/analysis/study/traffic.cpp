#include "analysis/study/traffic.h"

#include "plan/workload/workload_plan.h"

namespace railfab {

void Traffic::apply_scale() {
  for (JobFlow& flow : flows) {
    flow.bytes *= scale;
  }
  scale = 1;
}

Traffic collective_traffic(const Cluster& cluster, const CollectiveRun& run,
                           const RunOptions& options, Warnings& warnings, Progress& progress) {
  const Forwarding forwarding(cluster.fabric, kBackend, options.conditions);
  const Job job = job_for(cluster, forwarding, run, options, warnings);
  const Collective& collective = *run.collective;
  const Bytes size = collective.actual_size(run.sizes.back(), job.ranks);
  const Schedule schedule =
      traffic_of(job, collective, choose_algorithm(job, collective, size).algorithm);
  require_room_for_paths(schedule.connections, 1, options.memory);
  Traffic traffic{.flows = flows_of(cluster.fabric, schedule, progress),
                  .scale = static_cast<double>(size.count)};
  number_queue_pairs(traffic.flows);
  return traffic;
}

Traffic flow_file_traffic(const Cluster& cluster, const std::vector<Flow>& rows,
                          const RunOptions& options, Progress& progress) {
  const Fabric& fabric = cluster.fabric;
  const Forwarding forwarding(fabric, network_of(fabric, rows.front()), options.conditions);
  const Schedule schedule =
      flow_schedule(forwarding, rows, flows_use_pxn(forwarding, options), options.qps.value_or(1));
  require_room_for_paths(schedule.connections, 1, options.memory);
  Traffic traffic{forwarding.network, flows_of(fabric, schedule, progress, rows)};
  number_queue_pairs(traffic.flows);
  return traffic;
}

std::vector<Traffic> workload_traffic(const Cluster& cluster, const Workload& workload,
                                      const std::optional<Text>& hosts, const RunOptions& options,
                                      Warnings& warnings, Progress& progress) {
  PhaseMaker maker(cluster.fabric, traffic_settings(cluster.spec, options, warnings), progress);
  const std::vector<JobPlan> plans = plan_workload(workload, hosts, maker, warnings);
  std::int64_t connections = 0;
  for (const JobPlan& plan : plans) {
    connections += connections_of(plan);
  }
  require_room_for_paths(connections, 1, options.memory);
  std::map<NetworkId, std::vector<JobFlow>> by_network;
  for (std::size_t job = 0; job < plans.size(); ++job) {
    add_job_flows(cluster.fabric, plans[job], static_cast<int>(job), by_network[plans[job].network],
                  progress);
  }
  std::vector<Traffic> all;
  for (auto& [network, flows] : by_network) {
    number_queue_pairs(flows);
    all.push_back({.network = network, .flows = std::move(flows), .jobs = names_in(workload)});
  }
  return all;
}

}  // namespace railfab
