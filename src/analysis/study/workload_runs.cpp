#include "analysis/study/workload_runs.h"

#include <fmt/core.h>

#include <map>

#include "analysis/study/packet_trials.h"
#include "plan/workload/job_graph.h"

namespace railfab {
namespace {

constexpr std::int64_t kMostStreamsInAllTrials = 1 << 22;

using PathsByPhase = std::map<const Phase*, PlannedPaths>;

// Those that `railfab paths` gives these jobs; none unless the load balancer follows a plan.
PathsByPhase plan_phases(const Cluster& cluster, const Forwarding& forwarding,
                         const std::vector<JobRun*>& jobs, const RunOptions& options,
                         Progress& progress) {
  std::int64_t connections = 0;
  for (const JobRun* job : jobs) {
    connections += connections_of(*job->plan);
  }
  const auto steering = steering_in_use(cluster, forwarding, connections, options);
  if (!steering) {
    return {};
  }
  require_room_for_paths(connections, steering->paths_per_flow, options.memory);
  std::vector<JobFlow> flows;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    add_job_flows(cluster.fabric, *jobs[job]->plan, static_cast<int>(job), flows, progress);
  }
  const PlannedPaths all = steer(forwarding, flows, *steering, {}, progress).paths;
  PathsByPhase by_phase;
  std::size_t next = 0;
  for (const JobRun* job : jobs) {
    for (const Phase& phase : job->plan->phases) {
      PlannedPaths& own = by_phase[&phase];
      for (auto left = phase.schedule().connections * steering->paths_per_flow; left > 0; --left) {
        own.add(all[next++]);
      }
    }
  }
  return by_phase;
}

// A queue pair keeps its path however often its phase runs.
PlannedPaths paths_of_graph(const JobGraph& graph, const PathsByPhase& by_phase) {
  PlannedPaths paths;
  for (const Phase* phase : graph.phases_in_order()) {
    const PlannedPaths& own = by_phase.at(phase);
    for (std::size_t index = 0; index < own.size(); ++index) {
      paths.add(own[index]);
    }
  }
  return paths;
}

}  // namespace

int default_workload_trials(const std::vector<JobPlan>& plans) {
  // Estimates of the engine's work, in transfers.
  constexpr std::int64_t kWorkInAllTrials = 1 << 22;
  constexpr std::int64_t kWorkOfStream = 64;
  constexpr std::int64_t kRunsOfSharedPhase = 8;
  std::int64_t work = 1;
  for (const JobPlan& plan : plans) {
    for (const Phase& phase : plan.phases) {
      work += phase.transfers() + kWorkOfStream * std::ssize(phase.streams);
    }
  }
  work *= plans.size() > 1 ? kRunsOfSharedPhase : 1;
  return static_cast<int>(std::clamp<std::int64_t>(kWorkInAllTrials / work, 1, 32));
}

void run_alone(const Cluster& cluster, const Forwarding& forwarding, JobRun& job,
               const RunOptions& options, Progress& progress) {
  const JobPlan& plan = *job.plan;
  std::vector<std::vector<Seconds>> by_trial(1);
  std::vector<Seconds> least;
  const PathsByPhase paths = plan_phases(cluster, forwarding, {&job}, options, progress);
  RunOptions steered = options;
  // A phase alone is the yardstick, and flows are much the quicker way to it.
  steered.packets = nullptr;
  for (const Phase& phase : plan.phases) {
    steered.paths = paths.empty() ? nullptr : &paths.at(&phase);
    const Trials trials =
        run_trials(cluster, forwarding, phase.schedule(), steered, false, progress);
    by_trial.resize(std::max(by_trial.size(), trials.outcomes.size()), by_trial.front());
    Seconds sum{};
    for (std::size_t trial = 0; trial < by_trial.size(); ++trial) {
      sum += by_trial[trial].emplace_back(phase.latency +
                                          trials.outcomes[trial % trials.outcomes.size()].finish);
    }

    least.push_back(trials.least_time);
    job.phases.push_back({sum / static_cast<double>(by_trial.size()),
                          phase.latency > trials.median().finish
                              ? Limit{"latency", "the latency of its hops"}
                              : describe_limit(cluster.fabric, trials)});
  }
  for (const auto& phase_times : by_trial) {
    job.alone.push_back(time_of_job(plan, phase_times));
  }
  job.least_time = time_of_job(plan, least).total;
}

void run_together(const Cluster& cluster, const Forwarding& forwarding, std::vector<JobRun>& jobs,
                  RunOptions options, Progress& progress) {
  std::vector<JobRun*> members;
  JobGraph graph;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (JobRun& job = jobs[index]; job.plan->network == forwarding.network) {
      members.push_back(&job);
      graph.add(*job.plan, static_cast<int>(index), job.start, job.repeat);
    }
  }
  if (members.size() == 1 && !options.packets) {
    members.front()->together = members.front()->alone;
    return;
  }
  const Schedule schedule = graph.schedule();
  const auto affordable = std::max<std::int64_t>(
      kMostStreamsInAllTrials / static_cast<std::int64_t>(schedule.streams), 1);
  if (options.trials > affordable) {
    throw TooLarge(
        {"limit",
         {"--trials"},
         fmt::format("these jobs together allow at most {}", counted(affordable, "trial")),
         "ask for fewer"});
  }
  PlannedPaths paths;
  if (const auto by_phase = plan_phases(cluster, forwarding, members, options, progress);
      !by_phase.empty()) {
    paths = paths_of_graph(graph, by_phase);
    options.paths = &paths;
  }
  options.adds_path_latency = false;
  const Trials trials = run_trials(cluster, forwarding, schedule, options, true, progress);
  if (const auto report = telling_report(trials); report && !report->is_complete()) {
    throw UnfinishedPackets{report};
  }
  for (std::size_t member = 0; member < members.size(); ++member) {
    members[member]->packets = telling_report(trials);
    members[member]->together.clear();
    for (const Outcome& outcome : trials.outcomes) {
      members[member]->together.push_back(graph.time_of(member, outcome.stream_finish));
    }
  }
}

}  // namespace railfab
