#pragma once
#include <optional>
#include <vector>

#include "analysis/study/cluster.h"
#include "analysis/study/steering_policy.h"
#include "sim/scenario.h"

namespace railfab {

struct PacketRun;

/// What the flags say. Whatever they leave open comes from the spec.
struct RunOptions {
  std::optional<Located<LoadBalancing>> load_balancing;
  std::optional<int> qps;
  std::optional<bool> pxn;
  std::vector<EnvironmentVariable> env;
  Conditions conditions;
  std::uint64_t seed = 1;
  std::optional<int> trials;
  int threads = 0;
  /// A simulation that would need more is refused before it starts.
  MemoryBudget memory;
  /// A lower limit than the engine's own, for callers that must be quick.
  std::optional<std::int64_t> most_connections;
  /// Whether streams that are timed one by one also wait for their switches and cables.
  bool adds_path_latency = true;
  SteeringFlags steering;
  /// In place of those for the schedule alone, as `steer` gives them.
  const PlannedPaths* paths = nullptr;
  /// Null for the flow engine.
  std::shared_ptr<const PacketRun> packets;
  /// What the schedule's bytes stand for. Times stay those of the schedule as it is.
  double scale = 1;
};

/// The workload is beyond a limit of the engine or of the caller.
struct TooLarge : InputError {
  using InputError::InputError;
};

struct Trials {
  LoadBalancing load_balancing{};
  /// Whether every launch would be the same, so that only one was run.
  bool is_deterministic = false;
  /// The capacity bound.
  Seconds least_time{};
  /// The first keeps its streams' times, and so do later ones up to 8 million streams in all.
  std::vector<Outcome> outcomes;

  const Outcome& median() const;
};

/// Absent unless the load balancer follows planned paths for so many queue pairs.
std::optional<Steering> steering_in_use(const Cluster& cluster, const Forwarding& forwarding,
                                        std::int64_t connections, const RunOptions& options);

/// What the engine is given in each trial. It keeps references to its arguments.
class Launches {
 public:
  Launches(const Cluster& cluster, const Forwarding& forwarding, const Schedule& schedule,
           const RunOptions& options, bool times_each_stream, Progress& progress);
  Launches(const Launches&) = delete;
  Launches& operator=(const Launches&) = delete;

  /// Valid while this object lives.
  Scenario scenario(std::size_t trial) const;

 private:
  PlannedPaths paths_;
  BackOff back_off_;
  LoadBalancer balancer_;
  Scenario first_;
  std::uint64_t seed_;
};

/// Launches the schedule once for each trial, or just once if nothing about it is random.
Trials run_trials(const Cluster& cluster, const Forwarding& forwarding, const Schedule& schedule,
                  const RunOptions& options, bool times_each_stream, Progress& progress);

struct Spread {
  Seconds mean{};
  Seconds p5{};
  Seconds p50{};
  Seconds p95{};
  Seconds p99{};
  Seconds p999{};
};

Spread spread_of(std::vector<Seconds> times);

/// Whether the network's load balancer, as the options leave it, follows SRv6 paths.
bool plans_paths(const Network& network, const RunOptions& options);

}  // namespace railfab
