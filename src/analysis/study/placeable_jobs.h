// A workload file, a collective or a flow file, as jobs that can run on any servers.
#pragma once
#include <memory>

#include "analysis/study/prediction.h"
#include "model/spec/workload_spec.h"

namespace railfab {

/// By job, its servers in rank order.
using Seating = std::vector<std::vector<DeviceId>>;

struct JobNeeds {
  std::string name;
  Position where;
  /// Its own servers to choose from, which other jobs with such a list may share.
  std::optional<Text> hosts;
  /// Without it, all that are free.
  std::optional<Located<int>> servers;
  std::optional<std::size_t> servers_of;
  /// A flow file in a workload names its own GPUs, and gets no servers.
  bool is_pinned = false;
  bool is_all_to_all = false;
  /// Decides the draw of `placement: scattered`.
  std::uint64_t seed = 0;
};

/// What one iteration of a job sends over a queue pair.
using VisitTransfer = std::function<void(std::size_t job, const Connection&, double bytes)>;

struct SeatingTimes {
  /// When the last job ends.
  Seconds end{};
  /// Of one iteration, beside the other jobs.
  std::vector<Seconds> jobs;
  LoadBalancing load_balancing{};
};

class PlaceableJobs {
 public:
  virtual ~PlaceableJobs() = default;

  /// Throws TooLarge where there are too many to list.
  virtual void for_each_transfer(const Seating& seating, const RunOptions& options,
                                 const VisitTransfer& visit) const = 0;
  /// Just as `simulate` does.
  virtual SeatingTimes predict(const Seating& seating, const RunOptions& options) const = 0;
  /// For a lone all-to-all, what each of so many servers sends to each other one.
  virtual double bytes_between_servers(int /*servers*/) const { return 0; }

  std::vector<JobNeeds> needs;
};

/// Each result refers to the cluster, the warnings and the progress.
std::unique_ptr<PlaceableJobs> placeable_workload(const Cluster& cluster, Workload workload,
                                                  std::uint64_t seed, Warnings& warnings,
                                                  Progress& progress);
/// At the run's largest size.
std::unique_ptr<PlaceableJobs> placeable_collective(const Cluster& cluster, CollectiveRun run,
                                                    std::uint64_t seed, Warnings& warnings,
                                                    Progress& progress);
/// The flows' ranks are the job's own, and count through its servers.
std::unique_ptr<PlaceableJobs> placeable_flows(const Cluster& cluster, std::vector<Flow> flows,
                                               const Position& where, std::uint64_t seed,
                                               Progress& progress);

}  // namespace railfab
