// The job that failures are judged against, and what it measures when it is started again.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "analysis/study/prediction.h"

namespace railfab {

/// Collectives of one size each on the same servers, or else flows.
struct WatchedJob {
  std::vector<CollectiveRun> runs;
  std::vector<Flow> flows;
};

/// One workload's prediction.
struct JobFigure {
  std::string workload;
  Bytes size;
  Seconds time{};
  /// Empty for flows.
  std::optional<double> busbw_GBps;
  /// Of the healthy bus bandwidth, or for flows of the healthy pace.
  double share = 1;
};

struct Restart {
  /// 0 if it cannot run.
  int gpus = 0;
  /// Why it cannot.
  std::string obstacle;
  /// In step with the healthy figures; empty where that was skipped or it cannot run.
  std::vector<JobFigure> figures;
};

class JobMeter {
 public:
  /// Predicts the healthy job. A workload of over `most_connections` is left out, with a note.
  JobMeter(const Cluster& cluster, WatchedJob job, RunOptions options,
           std::int64_t most_connections, Warnings& warnings, Progress& progress);

  /// `servers` are those of the job that are left. Any thread may call it.
  Restart restart(const Conditions& conditions, const std::vector<DeviceId>& servers,
                  const MemoryBudget& memory, Progress& progress) const;

  /// Whether every connection of the running collectives still has a route. False if unknown.
  bool keeps_its_routes(const Conditions& conditions, Progress& progress) const;

  const std::vector<DeviceId>& servers() const { return servers_; }
  int gpus() const { return static_cast<int>(servers_.size()) * cluster_.fabric.servers.gpus; }
  const std::vector<JobFigure>& healthy() const { return healthy_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Measure {
    /// Empty for the flows.
    std::optional<CollectiveRun> run;
    int trials = 1;
  };

  JobFigure predict(const Measure& measure, const Conditions& conditions,
                    const std::vector<DeviceId>& servers, const MemoryBudget& memory,
                    Warnings& warnings, Progress& progress) const;

  const Cluster& cluster_;
  std::vector<Flow> flows_;
  RunOptions options_;
  std::vector<DeviceId> servers_;
  std::vector<Measure> measures_;
  std::vector<JobFigure> healthy_;
  std::vector<std::string> notes_;
};

}  // namespace railfab
