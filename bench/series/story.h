// What happens in one case, before any traffic is simulated.
#pragma once
#include "analysis/study/cluster.h"
#include "series/case.h"
#include "support/dice.h"

namespace railfab::series {

constexpr Time kNever = std::numeric_limits<Time>::max();

/// A training loop: it computes, then exchanges gradients on every rail.
struct Run {
  /// Runs of one name are of one model, and step alike on like hardware.
  std::string name;
  /// Sorted, as Slurm ranks them.
  std::vector<DeviceId> servers;
  Time start = 0;
  Time end = kNever;
  /// As `sacct` gives it once the run has ended.
  std::string_view state = "COMPLETED";

  bool runs_at(Time time) const { return start <= time && time < end; }
};

struct Fault {
  FaultKind kind{};
  Time onset = kNever;
  /// With errors, the port that receives them; with pauses, the NIC's; for lost uplinks, each one.
  std::vector<ArcId> ports;
  GpuId gpu = kNoId<GpuId>;
  /// What is left of the link's, the GPU's or NVLink's speed.
  double share = 1;
  double errors_per_second = 0;
  int xid = 0;

  bool is_on(LinkId link) const {
    return std::ranges::any_of(ports, [&](ArcId port) { return link_of(port) == link; });
  }
};

struct Story {
  /// Another `attempt` tells another story of the same kind.
  Story(const CaseOptions& wanted, int attempt);

  /// For what `topic` decides, whatever else is drawn.
  Dice dice(std::string_view topic, std::uint64_t key = 0) const {
    return Dice(draw(seed, hash_name(topic), key));
  }
  /// The run of the watched job at that time.
  std::size_t watched_run(Time time) const;
  std::vector<std::string> names_of(const std::vector<DeviceId>& devices) const;

  const CaseOptions options;
  const std::uint64_t seed;
  const std::string spec;
  Warnings warnings;
  const Cluster cluster;
  const Fabric& fabric;
  /// The watched job's come first, and a new neighbour's next.
  std::vector<Run> runs;
  /// Its `onset` is set for a placement or a neighbour too, which are in `runs`.
  Fault fault;
  /// On servers that no job uses. In a healthy case they are older than the first sample.
  std::vector<Fault> harmless_faults;
};

constexpr std::string_view kWatchedJob = "pretrain";
constexpr std::string_view kNeighborJob = "finetune";

}  // namespace railfab::series
