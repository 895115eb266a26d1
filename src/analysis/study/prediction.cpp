#include "analysis/study/prediction.h"

#include <map>
#include <set>

#include "analysis/study/packet_trials.h"
#include "plan/routing/adaptive_routing.h"
#include "plan/workload/phases.h"

namespace railfab {
namespace {

/// One algorithm's traffic, which serves every size that takes it.
struct Simulated {
  Schedule schedule;
  Trials trials;
  Limit limit;
};

SizeResult result_at(const Job& job, const Pace& pace, Choice choice, Bytes size,
                     const Simulated& simulated) {
  const Trials& trials = simulated.trials;
  const auto bytes = static_cast<double>(size.count);
  std::vector<Seconds> times;
  times.reserve(trials.outcomes.size());
  for (const Outcome& outcome : trials.outcomes) {
    times.push_back(pace.time(outcome.finish * bytes));
  }
  const Spread spread = spread_of(std::move(times));
  const Seconds bound = trials.least_time * bytes;
  return {size,
          spread,
          bound,
          choice.protocol,
          describe_limit(job, choice, pace, trials.median().finish * bytes, simulated.limit),
          choice.algorithm,
          static_cast<int>(pace.channels),
          field_range(spread, pace, bound),
          telling_report(trials)};
}

Prediction describe_run(const Trials& trials, const NcclSettings& nccl, const RunOptions& options) {
  return {.load_balancing = trials.load_balancing,
          .nccl = nccl,
          .seed = options.seed,
          .trials = static_cast<int>(trials.outcomes.size()),
          .is_random = !trials.is_deterministic};
}

}  // namespace

NcclSettings settings_for(const Spec& spec, const RunOptions& options, Warnings& warnings) {
  auto variables = spec.nccl.env;
  variables.insert(variables.end(), options.env.begin(), options.env.end());
  NcclSettings settings = read_nccl_settings(spec.nccl.minor_version, variables, warnings);
  settings.qps = options.qps.value_or(settings.qps);
  if (options.pxn) {
    settings.pxn = settings.pxn_for_send_receive = *options.pxn;
    settings.pxn_only_if_needed = false;
  }
  return settings;
}

TrafficSettings traffic_settings(const Spec& spec, const RunOptions& options, Warnings& warnings) {
  return {options.conditions, settings_for(spec, options, warnings),
          options.qps,        options.pxn,
          options.seed,       options.memory.as_of_now()};
}

Job job_for(const Cluster& cluster, const Forwarding& forwarding, const CollectiveRun& run,
            const RunOptions& options, Warnings& warnings) {
  const Fabric& fabric = cluster.fabric;
  NcclSettings nccl = settings_for(cluster.spec, options, warnings);
  if (run.algorithm && canonical(run.algorithm->value) != "auto") {
    nccl.algorithm = {choose(*run.algorithm, "the algorithm", kAlgorithms).value,
                      run.algorithm->where};
  }
  nccl.protocol = run.protocol;
  if (nccl.collnet.value_or(false) &&
      fabric.networks[kBackend].technology != Technology::infiniband) {
    warnings.push_back({"ignored_variable",
                        {},
                        "NCCL_COLLNET_ENABLE does nothing here: only InfiniBand switches reduce"});
  }
  const auto servers =
      run.servers ? *run.servers : place_servers(fabric, run.placement, options.seed);
  return make_job(forwarding, gpus_on(fabric, servers, run.placement.gpus_per_server),
                  std::move(nccl));
}

Prediction predict_collective(const Cluster& cluster, const CollectiveRun& run,
                              const RunOptions& options, Warnings& warnings, Progress& progress,
                              const Inspect& inspect) {
  const Collective& collective = *run.collective;
  const Forwarding forwarding(cluster.fabric, kBackend, options.conditions);
  const Job job = job_for(cluster, forwarding, run, options, warnings);
  std::map<Algorithm, Simulated> simulated;
  std::vector<Algorithm> algorithms;
  std::vector<SizeResult> results;
  for (const Bytes asked : run.sizes) {
    const Bytes size = collective.actual_size(asked, job.ranks);
    // NCCL chooses before it sees any collision, so the choice is the same in every trial.
    const Choice choice = choose_algorithm(job, collective, size);
    const auto [entry, is_new] = simulated.try_emplace(choice.algorithm);
    Simulated& own = entry->second;
    const Pace pace = pace_of(job, collective, choice, size);
    if (is_new) {
      algorithms.push_back(choice.algorithm);
      own.schedule = traffic_of(job, collective, choice.algorithm);
    }
    // Flows take time in proportion to their size, and packets do not.
    if (is_new || options.packets) {
      RunOptions sized = options;
      sized.scale = std::max(static_cast<double>(size.count), 1.0) * pace.link_factor;
      own.trials = run_trials(cluster, forwarding, own.schedule, sized, false, progress);
      own.limit = describe_limit(cluster.fabric, own.trials);
    }
    results.push_back(result_at(job, pace, choice, size, own));
    if (const auto& packets = results.back().packets; packets && !packets->is_complete()) {
      break;
    }
  }

  const SizeResult& last = results.back();
  const Simulated& largest = simulated.at(*last.algorithm);
  if (inspect) {
    inspect(forwarding, largest.schedule, largest.trials,
            static_cast<double>(last.size.count) / kPayloadShare[*last.protocol], last.time.p50);
  }
  Prediction prediction = describe_run(largest.trials, job.nccl, options);
  prediction.collective = &collective;
  prediction.ranks = job.ranks;
  prediction.servers = job.servers;
  prediction.nodes = job.node_count();
  prediction.notes = beyond_validation(job, collective, algorithms, last.limit.kind);
  std::ranges::move(
      balancing_notes(cluster.fabric, cluster.fabric.networks[kBackend], prediction.load_balancing),
      std::back_inserter(prediction.notes));
  prediction.results = std::move(results);
  return prediction;
}

double predict_busbw(const Cluster& cluster, const CollectiveRun& run, const RunOptions& options,
                     Progress& progress) {
  Warnings ignored;
  const Prediction prediction = predict_collective(cluster, run, options, ignored, progress);
  return prediction.busbw_GBps(prediction.results.back(), prediction.results.back().time.mean);
}

bool flows_use_pxn(const Forwarding& forwarding, const RunOptions& options) {
  return options.pxn.value_or(forwarding.fabric.networks[forwarding.network].cross_rail !=
                              CrossRail::allowed);
}

Prediction predict_flows(const Cluster& cluster, const std::vector<Flow>& flows,
                         const RunOptions& options, Progress& progress, const Inspect& inspect) {
  const Fabric& fabric = cluster.fabric;
  const Forwarding forwarding(fabric, network_of(fabric, flows.front()), options.conditions);
  const bool pxn = flows_use_pxn(forwarding, options);
  const NcclSettings nccl{options.qps.value_or(1), pxn, pxn};
  const Schedule schedule = flow_schedule(forwarding, flows, pxn, nccl.qps);
  const Trials trials = run_trials(cluster, forwarding, schedule, options, true, progress);
  if (inspect) {
    inspect(forwarding, schedule, trials, 1, trials.median().finish);
  }

  Prediction prediction = describe_run(trials, nccl, options);
  prediction.flows.reserve(flows.size());
  prediction.notes =
      balancing_notes(fabric, fabric.networks[forwarding.network], prediction.load_balancing);
  Bytes total;
  std::set<GpuId> gpus;
  std::set<DeviceId> servers;
  const auto name = [&](DeviceId node) {
    return node == kNoId<DeviceId> ? "" : fabric.devices[node].name;
  };
  for (std::size_t row = 0; row < flows.size(); ++row) {
    prediction.flows.push_back({flows[row], trials.outcomes.front().stream_finish[row],
                                name(flows[row].source_node), name(flows[row].destination_node)});
    total.count += flows[row].size.count;
    gpus.insert({flows[row].source, flows[row].destination});
  }
  gpus.erase(kNoId<GpuId>);
  for (const GpuId gpu : gpus) {
    servers.insert(cluster.fabric.server_of(gpu));
  }
  prediction.ranks = static_cast<int>(gpus.size());
  prediction.servers = static_cast<int>(servers.size());
  std::vector<Seconds> times;
  times.reserve(trials.outcomes.size());
  for (const Outcome& outcome : trials.outcomes) {
    times.push_back(outcome.finish);
  }
  prediction.results.push_back({total, spread_of(std::move(times)), trials.least_time, std::nullopt,
                                describe_limit(cluster.fabric, trials)});
  prediction.results.back().packets = telling_report(trials);
  return prediction;
}

std::vector<Bytes> doubling_sizes(Bytes first, Bytes last) {
  std::vector<Bytes> sizes;
  for (Bytes size = first; size <= last; size.count *= 2) {
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace railfab
