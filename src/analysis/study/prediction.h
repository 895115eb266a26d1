#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/study/field_range.h"
#include "analysis/study/limit.h"
#include "plan/workload/flow_file.h"
#include "plan/workload/operation.h"

namespace railfab {

struct TrafficSettings;

struct CollectiveRun {
  const Collective* collective = nullptr;
  /// Smallest first.
  std::vector<Bytes> sizes;
  Placement placement;
  std::optional<Text> algorithm;
  std::optional<Located<Protocol>> protocol;
  /// In place of those that `placement` chooses.
  std::optional<std::vector<DeviceId>> servers;
};

struct SizeResult {
  Bytes size;
  Spread time;
  Seconds least_time{};
  std::optional<Protocol> protocol;
  Limit limit;
  /// These, like `protocol`, are for collectives.
  std::optional<Algorithm> algorithm;
  int channels = 0;
  std::optional<FieldRange> range;
  /// From the packet engine: of the trial that did not finish, if any, or else of the first.
  std::shared_ptr<const PacketReport> packets;

  double algbw_GBps(Seconds taken) const {
    return size.count == 0 ? 0 : static_cast<double>(size.count) / taken.count() / 1e9;
  }
};

struct FlowResult {
  Flow flow;
  Seconds finish{};
  /// The names of ends that are nodes.
  std::string source_node;
  std::string destination_node;
};

struct Prediction {
  /// Null for a flow file.
  const Collective* collective = nullptr;
  int ranks = 0;
  int servers = 0;
  /// Scale-up domains, for a collective.
  int nodes = 0;
  LoadBalancing load_balancing{};
  NcclSettings nccl;
  std::uint64_t seed = 0;
  /// Of the largest size.
  int trials = 0;
  /// Whether one launch differs from the next.
  bool is_random = false;
  std::vector<SizeResult> results;
  /// Of the first trial.
  std::vector<FlowResult> flows;
  /// Where it goes beyond what was validated.
  std::vector<std::string> notes;
  /// For a job of a workload file, its name.
  std::string job;

  double busbw_GBps(const SizeResult& result, Seconds taken) const {
    return result.algbw_GBps(taken) * collective->bus_factor(ranks);
  }
};

/// Flags override --env, which overrides the spec.
NcclSettings settings_for(const Spec& spec, const RunOptions& options, Warnings& warnings);

/// The same for the jobs of a workload file.
TrafficSettings traffic_settings(const Spec& spec, const RunOptions& options, Warnings& warnings);

/// The run's communicator, with the settings of the spec, the options and the run.
Job job_for(const Cluster& cluster, const Forwarding& forwarding, const CollectiveRun& run,
            const RunOptions& options, Warnings& warnings);

/// Sees the traffic of the largest size, which is `scale` times the schedule's bytes, and its
/// median time.
using Inspect = std::function<void(const Forwarding&, const Schedule&, const Trials&, double scale,
                                   Seconds time)>;

Prediction predict_collective(const Cluster& cluster, const CollectiveRun& run,
                              const RunOptions& options, Warnings& warnings, Progress& progress,
                              const Inspect& inspect = {});

/// The mean bus bandwidth of the run's last size, in GB/s.
double predict_busbw(const Cluster& cluster, const CollectiveRun& run, const RunOptions& options,
                     Progress& progress);

/// Off unless the options ask for it or the fabric wants traffic kept on its rails.
bool flows_use_pxn(const Forwarding& forwarding, const RunOptions& options);

/// Flows are bare queue pairs: of NCCL's settings, only the options' own `qps` and `pxn` apply.
Prediction predict_flows(const Cluster& cluster, const std::vector<Flow>& flows,
                         const RunOptions& options, Progress& progress,
                         const Inspect& inspect = {});

/// `first`, twice that, and so on up to `last`.
std::vector<Bytes> doubling_sizes(Bytes first, Bytes last);

}  // namespace railfab
