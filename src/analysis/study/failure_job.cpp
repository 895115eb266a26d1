#include "analysis/study/failure_job.h"

#include <fmt/core.h>

#include <set>

namespace railfab {
namespace {

// Each of a few dozen failures runs the job again, so each gets fewer trials than `simulate` would.
constexpr std::int64_t kConnectionsInRestartTrials = 1 << 17;
constexpr std::int64_t kMostRestartTrials = 32;

std::vector<DeviceId> servers_of_flows(const Fabric& fabric, const std::vector<Flow>& flows) {
  std::set<DeviceId> servers;
  for (const Flow& flow : flows) {
    for (const GpuId gpu : {flow.source, flow.destination}) {
      if (gpu != kNoId<GpuId>) {
        servers.insert(fabric.server_of(gpu));
      }
    }
  }
  return {servers.begin(), servers.end()};
}

}  // namespace

JobMeter::JobMeter(const Cluster& cluster, WatchedJob job, RunOptions options,
                   std::int64_t most_connections, Warnings& warnings, Progress& progress)
    : cluster_(cluster), flows_(std::move(job.flows)), options_(std::move(options)) {
  options_.most_connections = most_connections;
  const auto add = [&](std::string_view name, const Measure& measure) {
    try {
      healthy_.push_back(predict(measure, {}, servers_, options_.memory, warnings, progress));
      measures_.push_back(measure);
    } catch (const TooLarge&) {
      notes_.push_back(
          fmt::format("Skipped the {} predictions: they are too large to be quick. Take part of "
                      "the cluster with --hosts, or one failure with 'railfab simulate --fail'.",
                      name));
    }
  };
  if (!flows_.empty()) {
    servers_ = servers_of_flows(cluster.fabric, flows_);
    add("flow", {.trials = options_.trials.value_or(1)});
    return;
  }
  const Forwarding forwarding(cluster.fabric, kBackend);
  servers_ = place_servers(cluster.fabric, job.runs.front().placement, options_.seed);
  Warnings given_below;
  for (CollectiveRun& run : job.runs) {
    run.sizes = {run.sizes.back()};
    const Job whole = job_for(cluster, forwarding, run, options_, given_below);
    const auto connections =
        plan_operation(whole, *run.collective, run.sizes.back()).schedule.connections;
    const auto affordable = std::clamp<std::int64_t>(
        kConnectionsInRestartTrials / std::max<std::int64_t>(connections, 1), 1,
        kMostRestartTrials);
    add(run.collective->name, {run, options_.trials.value_or(static_cast<int>(affordable))});
  }
  // From here on, failures run side by side.
  options_.threads = 1;
}

JobFigure JobMeter::predict(const Measure& measure, const Conditions& conditions,
                            const std::vector<DeviceId>& servers, const MemoryBudget& memory,
                            Warnings& warnings, Progress& progress) const {
  RunOptions options = options_;
  options.conditions = conditions;
  options.trials = measure.trials;
  options.memory = memory;
  if (!measure.run) {
    const SizeResult result = predict_flows(cluster_, flows_, options, progress).results.back();
    return {"flows", result.size, result.time.mean};
  }
  CollectiveRun run = *measure.run;
  run.servers = servers;
  const Prediction prediction = predict_collective(cluster_, run, options, warnings, progress);
  const SizeResult& result = prediction.results.back();
  return {std::string(run.collective->name), result.size, result.time.mean,
          prediction.busbw_GBps(result, result.time.mean)};
}

bool JobMeter::keeps_its_routes(const Conditions& conditions, Progress& progress) const {
  // A workload that was skipped may be the one that needs the lost routes.
  if (!flows_.empty() || !notes_.empty()) {
    return false;
  }
  const Fabric& fabric = cluster_.fabric;
  const Forwarding healthy(fabric, kBackend);
  const Forwarding damaged(fabric, kBackend, conditions);
  Warnings already_given;
  bool keeps = true;
  for (const Measure& measure : measures_) {
    const CollectiveRun& run = *measure.run;
    const Job job = job_for(cluster_, healthy, run, options_, already_given);
    plan_operation(job, *run.collective, run.sizes.back())
        .schedule.for_each(progress, [&](const Stream& stream) {
          for (const Connection& each : stream.connections) {
            keeps = keeps && damaged.connects(fabric.links[each.from].b.device,
                                              fabric.links[each.to].b.device);
          }
        });
  }
  return keeps;
}

Restart JobMeter::restart(const Conditions& conditions, const std::vector<DeviceId>& servers,
                          const MemoryBudget& memory, Progress& progress) const {
  Restart restart{static_cast<int>(servers.size()) * cluster_.fabric.servers.gpus};
  // Flows name their GPUs, so they cannot leave a server out. The engine says whether they run.
  if (!flows_.empty()) {
    restart.gpus = gpus();
  } else if (restart.gpus < 2) {
    return {.obstacle =
                cluster_.fabric.networks[kBackend].cross_rail == CrossRail::impossible
                    ? "nothing joins the rails, and too few servers are left that have every GPU "
                      "and every rail"
                    : "too few servers are left that have every GPU and can reach the rest"};
  }
  if (conditions.is_healthy()) {
    restart.figures = healthy_;
    return restart;
  }
  CancelOnly quiet(progress);
  Warnings already_given;
  try {
    for (std::size_t i = 0; i < measures_.size(); ++i) {
      JobFigure figure = predict(measures_[i], conditions, servers, memory, already_given, quiet);
      const double healthy_busbw = healthy_[i].busbw_GBps.value_or(0);
      if (healthy_busbw > 0) {
        figure.share = *figure.busbw_GBps / healthy_busbw;
      } else if (figure.time > Seconds{}) {
        figure.share = healthy_[i].time / figure.time;
      }
      restart.figures.push_back(std::move(figure));
    }
  } catch (const JobStops& stop) {
    return {.obstacle = stop.diagnostic().cause};
  } catch (const TooLarge&) {
    restart.figures.clear();
  }
  return restart;
}

}  // namespace railfab
