// A seeded cluster in service, with a hidden fault or none, as Prometheus and Slurm would record
// it. It shares the table of signals and the flow engine with the diagnosis, and nothing else.
//
//   story.h    draws the spec, the jobs and the faults
//   traffic.h  runs the jobs on the flow engine, stretch by stretch
//   readings.h turns that into what each exporter reads, with noise
//   writers.h  prints the series
#pragma once
#include <functional>
#include <memory>

#include "plan/config/metrics.h"

namespace railfab::series {

/// Times are in seconds since 1970, and lengths of time in seconds.
using Time = std::int64_t;

enum class FaultKind {
  none,
  link_errors,
  link_speed,
  lost_uplinks,
  pauses,
  scattered_placement,
  new_neighbor,
  gpu_throttle,
  gpu_xid,
  nvlink_errors
};
constexpr auto kFaultKinds = std::to_array<Named<FaultKind>>({
    {"none", FaultKind::none},
    {"link_errors", FaultKind::link_errors},
    {"link_speed", FaultKind::link_speed},
    {"lost_uplinks", FaultKind::lost_uplinks},
    {"pauses", FaultKind::pauses},
    {"scattered_placement", FaultKind::scattered_placement},
    {"new_neighbor", FaultKind::new_neighbor},
    {"gpu_throttle", FaultKind::gpu_throttle},
    {"gpu_xid", FaultKind::gpu_xid},
    {"nvlink_errors", FaultKind::nvlink_errors},
});

struct CaseOptions {
  /// It also names the case: every series has the label `cluster="c<seed>"`.
  std::uint64_t seed = 0;
  /// When absent, the seeds take the nine faults in turn.
  std::optional<FaultKind> kind;
  /// From 8 to 256.
  int servers = 8;
  /// Of a server, each with a NIC. When absent, 2 or sometimes 4.
  std::optional<int> gpus;
  /// 2026-03-02 00:00 UTC, where one of Prometheus's two-hour blocks begins.
  Time start = 1'772'409'600;
  /// From the first sample to the last: at least 30 steps and 30 minutes.
  Time span = Time{39} * 60;
  Time step = 60;

  std::size_t samples() const { return static_cast<std::size_t>(span / step) + 1; }
  Time time_of(std::size_t sample) const { return start + static_cast<Time>(sample) * step; }
};

struct Truth {
  FaultKind kind{};
  /// Any of them is a right answer: both ends of a link, a GPU's server, the leaf that lost uplinks
  /// and their spines, or for a placement or a neighbour its servers and the switches in its way.
  std::vector<std::string> devices;
  /// Both ends of each link, as `leaf01:swp5`.
  std::vector<std::string> ports;
  /// Its index in the server.
  std::optional<int> gpu;
  /// The name of the job that slows; in a healthy case, of one that runs throughout.
  std::string job;
  /// The name of a new neighbour.
  std::string neighbor;
  Time onset = 0;
  /// The share of its steps a second that the job loses: at least `kLeastLoss`.
  double loss = 0;
};

constexpr double kLeastLoss = 0.12;

/// A scrape that did not happen, or a series that did not exist then. NaN is a value.
constexpr double kNoSample = -1;

struct Series {
  std::string name;
  /// As `Metric::query` gives them. The writers know that InfiniBand's `switch` is not scraped.
  LabelSet labels;
  /// One for each of the case's samples, in the exporter's unit.
  std::vector<double> values;
};

struct Story;
struct Traffic;

class Case {
 public:
  /// Throws std::invalid_argument for options beyond their limits.
  explicit Case(const CaseOptions& wanted);
  ~Case();

  /// Series are made on demand, since a day of 1,024 GPUs has 80 million samples. A signal that
  /// this cluster lacks has none.
  void for_each_series(Signal signal, const std::function<void(const Series&)>& visit) const;

  const CaseOptions options;
  std::string spec;
  /// `sacct -P -o JobID,JobName,Start,End,Elapsed,State,NodeList` at the last sample, in UTC.
  std::string sacct;
  /// All was well at the first, and the fault, if any, is there at the second.
  Time before = 0;
  Time after = 0;
  Truth truth;

 private:
  std::unique_ptr<const Story> story_;
  std::unique_ptr<const Traffic> traffic_;
};

}  // namespace railfab::series
