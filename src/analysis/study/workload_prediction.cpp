#include "analysis/study/workload_prediction.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "analysis/study/workload_runs.h"
#include "model/spec/workload_reader.h"
#include "plan/routing/adaptive_routing.h"
#include "plan/workload/workload_plan.h"

namespace railfab {
namespace {

// Sharing changes how many iterations outlast the other jobs, which changes the sharing.
constexpr int kMostRepeatGuesses = 3;

Spread spread_of_totals(const std::vector<JobTime>& trials) {
  std::vector<Seconds> totals;
  totals.reserve(trials.size());
  for (const JobTime& time : trials) {
    totals.push_back(time.total);
  }
  return spread_of(std::move(totals));
}

// By the times found so far. Says whether anything changed.
bool fit_automatic_repeats(const Workload& workload, std::vector<JobRun>& runs) {
  const auto iteration = [](const JobRun& run) {
    return spread_of_totals(run.together.empty() ? run.alone : run.together).mean;
  };
  Seconds end{};
  for (std::size_t job = 0; job < runs.size(); ++job) {
    const int repeat = workload[job].repeat.value_or(1);
    end = std::max(end, runs[job].start + repeat * iteration(runs[job]));
  }
  bool has_changed = false;
  for (std::size_t job = 0; job < runs.size(); ++job) {
    constexpr double kRounding = 1e-6;
    const double needed = std::ceil((end - runs[job].start) / iteration(runs[job]) - kRounding);
    const int repeat = workload[job].repeat.value_or(
        static_cast<int>(std::clamp<double>(needed, 1, kMostRepeats)));
    has_changed = std::exchange(runs[job].repeat, repeat) != repeat || has_changed;
  }
  return has_changed;
}

// The largest of the parts that the job's time is made of.
Limit limit_of_job(const JobResult& job) {
  const auto share = [&](Seconds part) { return 100 * (part / job.time.mean); };
  const Seconds shared = job.time.mean - job.alone.mean;
  const Seconds own_traffic = job.exposed() - shared;
  const Seconds largest = std::max({job.compute + job.bubble, job.lateness, shared, own_traffic});
  if (largest == shared) {
    return {"contention",
            fmt::format("the links that it shares with other jobs, for {:.0f}% of its time",
                        share(shared))};
  }
  if (largest == job.lateness) {
    return {"late_rank",
            fmt::format("the late rank, for {:.0f}% of its time", share(job.lateness))};
  }
  if (largest != own_traffic) {
    return {"compute", fmt::format("computing, which takes {:.0f}% of its time",
                                   share(job.compute + job.bubble))};
  }
  const auto worst = std::ranges::max_element(job.phases, {}, &PhaseResult::exposed);
  return {worst->limit.kind, fmt::format("in its {}, {}", worst->name, worst->limit.description)};
}

std::vector<PhaseResult> phase_results(const JobRun& run) {
  std::vector<PhaseResult> results;
  for (std::size_t index = 0; index < run.phases.size(); ++index) {
    const Phase& phase = run.plan->phases[index];
    Seconds exposed{};
    for (const JobTime& time : run.together) {
      exposed += time.exposed[index] / static_cast<double>(run.together.size());
    }
    results.push_back({phase.name, phase.parallelism, std::string(phase.algorithm), phase.size, 0,
                       run.phases[index].mean, exposed, run.phases[index].limit});
  }
  for (const Span& span : run.plan->spans) {
    for (const auto [phase, count] : span.calls) {
      results[phase].calls += count;
    }
  }
  return results;
}

JobResult job_result(const Fabric& fabric, const JobSpec& spec, const JobRun& run) {
  const JobPlan& plan = *run.plan;
  const Seconds bubble = plan.training ? plan.training->bubble : Seconds{};
  JobResult job{.name = spec.name,
                .kind = spec.kind,
                .network = fabric.networks[plan.network].name,
                .gpus = static_cast<int>(plan.gpus.size()),
                .servers = plan.servers,
                .repeat = run.repeat,
                .start = run.start,
                .alone = spread_of_totals(run.alone),
                .time = spread_of_totals(run.together),
                .least_time = run.least_time,
                .compute = plan.compute() - bubble,
                .bubble = bubble,
                .lateness = plan.lateness,
                .phases = phase_results(run),
                .training = plan.training};
  job.limit = limit_of_job(job);
  return job;
}

// For a job that calls NCCL, those of one communicator over all its GPUs.
void add_notes(const JobPlan& plan, const JobResult& job, PhaseMaker& maker,
               std::vector<std::string>& notes) {
  if (plan.phases.empty() || plan.phases.front().algorithm.empty()) {
    return;
  }
  const bool has_collisions = std::ranges::any_of(job.phases, [&](const PhaseResult& phase) {
    return phase.exposed > job.time.mean / 100 &&
           (phase.limit.kind == "collision" || phase.limit.kind == "fabric");
  });
  const Job communicator = make_job(maker.forwarding(kBackend), plan.gpus, maker.settings.nccl);
  for (auto& note : beyond_validation(communicator, collective_named({"all_reduce"}), {},
                                      has_collisions ? "fabric" : "")) {
    if (std::ranges::find(notes, note) == notes.end()) {
      notes.push_back(std::move(note));
    }
  }
}

// Fills in the trials, the GPUs and the one result.
void sum_up(const Fabric& fabric, const std::vector<JobRun>& runs, WorkloadPrediction& prediction) {
  std::size_t trials = 1;
  std::set<GpuId> gpus;
  for (const JobRun& run : runs) {
    trials = std::max(trials, run.together.size());
    gpus.insert(run.plan->gpus.begin(), run.plan->gpus.end());
  }
  std::vector<Seconds> ends(trials);
  SizeResult result{.limit = std::ranges::max_element(prediction.jobs, {}, &JobResult::end)->limit};
  for (const JobRun& run : runs) {
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const Seconds iteration = run.together[trial % run.together.size()].total;
      ends[trial] = std::max(ends[trial], run.start + run.repeat * iteration);
    }
    result.least_time = std::max(result.least_time, run.start + run.repeat * run.least_time);
  }
  result.time = spread_of(std::move(ends));
  result.packets = runs.front().packets;
  prediction.overall.results = {result};
  prediction.overall.trials = static_cast<int>(trials);
  prediction.overall.is_random =
      trials > 1 || load_balancer(prediction.overall.load_balancing).is_random();
  prediction.overall.ranks = static_cast<int>(gpus.size());
  prediction.overall.servers = plan_on(fabric, {gpus.begin(), gpus.end()}).servers;
}

}  // namespace

Seconds JobResult::exposed(std::optional<Parallelism> parallelism) const {
  Seconds sum{};
  for (const PhaseResult& phase : phases) {
    sum += !parallelism || phase.parallelism == parallelism ? phase.exposed : Seconds{};
  }
  return sum;
}

std::vector<Prediction> WorkloadPrediction::by_job() const {
  std::vector<Prediction> predictions;
  for (const JobResult& job : jobs) {
    Prediction& prediction = predictions.emplace_back(overall);
    prediction.job = job.name;
    prediction.ranks = job.gpus;
    prediction.servers = job.servers;
    prediction.results = {{.time = job.time, .least_time = job.least_time, .limit = job.limit}};
  }
  return predictions;
}

WorkloadPrediction predict_workload(const Cluster& cluster, const Workload& workload,
                                    const std::optional<Text>& hosts, RunOptions options,
                                    Warnings& warnings, Progress& progress) {
  const Fabric& fabric = cluster.fabric;
  PhaseMaker maker(fabric, traffic_settings(cluster.spec, options, warnings), progress);
  const std::vector<JobPlan> plans = plan_workload(workload, hosts, maker, warnings);
  options.trials = options.trials.value_or(options.packets ? 1 : default_workload_trials(plans));

  std::vector<JobRun> runs;
  std::set<NetworkId> networks;
  for (std::size_t job = 0; job < plans.size(); ++job) {
    runs.push_back({&plans[job], workload[job].start});
    networks.insert(plans[job].network);
    run_alone(cluster, maker.forwarding(plans[job].network), runs.back(), options, progress);
  }
  if (options.packets && networks.size() > 1) {
    throw InputError(
        {.cause = "these jobs use more than one network, and the packet engine runs one at a time",
         .fix =
             "put each network's jobs in a file of their own; networks do not affect each other"});
  }
  for (int guess = 0;
       guess < kMostRepeatGuesses && (fit_automatic_repeats(workload, runs) || guess == 0);
       ++guess) {
    for (const NetworkId network : networks) {
      run_together(cluster, maker.forwarding(network), runs, options, progress);
    }
  }

  const auto& usual = fabric.networks[plans.front().network].load_balancing;
  WorkloadPrediction prediction{{.load_balancing = options.load_balancing.value_or(usual).value,
                                 .nccl = maker.settings.nccl,
                                 .seed = options.seed}};
  prediction.overall.notes = balancing_notes(fabric, fabric.networks[plans.front().network],
                                             prediction.overall.load_balancing);
  for (std::size_t job = 0; job < runs.size(); ++job) {
    prediction.jobs.push_back(job_result(fabric, workload[job], runs[job]));
    add_notes(plans[job], prediction.jobs.back(), maker, prediction.overall.notes);
  }
  sum_up(fabric, runs, prediction);
  return prediction;
}

}  // namespace railfab
