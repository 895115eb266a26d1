// railfab's C++ API: load a spec, then design it, simulate it and plan its paths. Fields are named
// as in the commands' JSON, and hold the same figures. docs/library.md is its manual.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace railfab::api {

/// An error or a warning.
struct Diagnostic {
  /// Stable, such as `unknown_key` or `infeasible`.
  std::string code;
  /// A path, or the name of the argument or field at fault. It may be empty.
  std::string file;
  /// From 1, or 0 where unknown. In a list of flows, the line is the flow's place.
  int line = 0;
  int column = 0;
  std::string cause;
  std::string fix;
};

/// Thrown for bad input, a request that nothing satisfies, or a file that cannot be read.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);
  const Diagnostic& diagnostic() const noexcept { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

struct Tier {
  std::string role;
  int switches = 0;
  std::int64_t downlinks = 0;
  std::int64_t uplinks = 0;
  /// Absent on the top tier.
  std::optional<double> oversubscription;
};

struct Fabric {
  /// `backend`, `storage`, `frontend` or `management`.
  std::string name;
  std::int64_t switches = 0;
  std::int64_t links = 0;
  double bisection_tbps = 0;
  /// Lowest first.
  std::vector<Tier> tiers;
};

struct Design {
  int servers = 0;
  int gpus = 0;
  /// The backend first.
  std::vector<Fabric> fabrics;
  /// Of all the networks, without the servers.
  double cost_usd = 0;
  double power_w = 0;
  /// Whether the cost rests on prices that are only placeholders.
  bool placeholder_prices = false;
  std::vector<Diagnostic> warnings;
};

struct Collective {
  /// As for `--collective`.
  std::string name = "all_reduce";
  /// The `size` column of nccl-tests.
  std::int64_t size_bytes = std::int64_t{8} << 30;
  /// A Slurm host list, in rank order. Empty means every server.
  std::string hosts{};
};

/// One queue pair between two GPU ranks.
struct Flow {
  int src = 0;
  int dst = 0;
  std::int64_t bytes = 0;
  double start_us = 0;
};

struct Options {
  /// Each as for `--fail`, such as `spine01`.
  std::vector<std::string> fail{};
  /// Each as for `--slow`, such as `leaf01=50%`.
  std::vector<std::string> slow{};
  std::uint64_t seed = 1;
  /// 0 means every core. Results do not depend on it.
  int threads = 0;
};

struct Prediction {
  /// The mean over trials. For flows, when the last one ends.
  double time_us = 0;
  /// For a collective. Nine in ten clusters should measure from the low to the high figure.
  std::optional<double> algbw_GBps;
  std::optional<double> busbw_GBps;
  std::optional<double> busbw_low_GBps;
  std::optional<double> busbw_high_GBps;
  /// For flows, in their order.
  std::vector<double> finish_us;
  /// Where it goes beyond what was validated.
  std::vector<std::string> notes;
  std::vector<Diagnostic> warnings;
};

/// A device, and the port that a packet leaves it by.
struct Hop {
  std::string device;
  std::string port;
};

struct Path {
  int src = 0;
  int dst = 0;
  /// From the source server. Empty where the two GPUs need no network.
  std::vector<Hop> hops;
  /// The packed IPv6 containers, in travel order.
  std::vector<std::string> sids;
};

struct PathPlan {
  /// The flows on the busiest link between switches, and the fewest that any plan could have.
  int max_link_load = 0;
  int lower_bound = 0;
  /// In the order of the flows. One that has several paths has an entry for each.
  std::vector<Path> paths;
  std::vector<Diagnostic> warnings;
};

/// A spec and its fabric. It never changes, so copies are cheap and threads may share it.
class Cluster {
 public:
  /// Each override is as for `--set`, such as `backend.load_balancing=srv6`.
  static Cluster load(const std::string& path, const std::vector<std::string>& overrides = {});
  /// From a spec's text, which may name no other file.
  static Cluster parse(const std::string& yaml, const std::vector<std::string>& overrides = {});

  /// Those of reading the spec and sizing the fabric.
  const std::vector<Diagnostic>& warnings() const;

  Design design() const;

  /// By the flow engine.
  Prediction simulate(const Collective& collective = {}, const Options& options = {}) const;
  Prediction simulate_flows(const std::vector<Flow>& flows, const Options& options = {}) const;

  PathPlan plan_paths(const Collective& collective = {}, const Options& options = {}) const;
  PathPlan plan_flow_paths(const std::vector<Flow>& flows, const Options& options = {}) const;

 private:
  struct State;
  explicit Cluster(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace railfab::api
