// What each failure costs. Three questions are kept apart: whether routing recovers, whether the
// running job survives, and what a restarted job can do.
#pragma once
#include "analysis/study/failure_cost.h"
#include "analysis/study/failure_job.h"
#include "analysis/study/failure_routing.h"
#include "analysis/study/fault_flags.h"

namespace railfab {

/// The instances that one row stands for: a kind, or its part in one network.
struct FailureScope {
  std::string kind;
  /// kNoId for a kind that spans networks.
  NetworkId network = kNoId<NetworkId>;
  /// For links and transceivers: "host" or "fabric", by whether a NIC is at an end.
  std::string side;

  bool operator==(const FailureScope&) const = default;
};

struct FailureCase {
  FailureScope scope;
  /// The worst instance, as --fail takes it after `kind=`.
  std::string name;
  std::int64_t instances = 1;
  /// Those that were studied, or are mirror images of one that was.
  std::int64_t instances_covered = 1;
  /// Of those covered.
  std::int64_t instances_stopping_job = 0;
  Damage damage;
  Recovery routing{};
  Restart restart;
};

struct FailureStudy {
  /// Whether it is of one given scenario, and not of every kind.
  bool is_scenario = false;
  int job_gpus = 0;
  int job_servers = 0;
  std::vector<JobFigure> healthy;
  /// The worst first.
  std::vector<FailureCase> cases;
  /// Not for a scenario.
  std::optional<YearlyLoss> yearly;
  std::vector<std::string> notes;
};

/// The worst single failure of each kind.
FailureStudy survey_failures(const Cluster& cluster, const WatchedJob& job,
                             const RunOptions& options, Warnings& warnings, Progress& progress);

/// All of `flags` at once.
FailureStudy study_scenario(const Cluster& cluster, const FaultFlags& flags, const WatchedJob& job,
                            const RunOptions& options, Warnings& warnings, Progress& progress);

}  // namespace railfab
