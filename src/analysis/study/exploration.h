// The search for a design. Every candidate is built, priced and bounded; the Pareto front is taken
// over those figures, which all designs have; and only the best of the front are simulated.
#pragma once
#include <optional>
#include <vector>

#include "analysis/study/candidates.h"
#include "analysis/study/prediction.h"
#include "model/spec/keys.h"

namespace railfab {

/// Designs this close to the fastest count as equally fast.
constexpr double kAsFastWithin = 0.05;

struct Search {
  std::vector<Candidate> candidates;
  /// For the files that their specs name. Any thread may call it.
  Loader load;
  int gpus = 0;
  /// These two are of the network.
  std::optional<Located<Dollars>> budget;
  std::optional<Located<Watts>> power;
  const Collective* collective = nullptr;
  Bytes size;
  RunOptions options;
};

struct ExploredDesign {
  Candidate candidate;
  Technology technology{};
  LoadBalancing load_balancing{};
  int tiers = 0;
  int switches = 0;
  Dollars cost;
  Watts power;
  bool has_placeholder_prices = false;
  double bound_busbw_GBps = 0;
  /// In GPUs: see candidate_blast.h.
  int blast_radius = 0;
  /// Of one trial.
  std::int64_t connections = 0;
  bool is_within_limits = true;
  /// Only for those that were simulated.
  std::optional<double> predicted_busbw_GBps;
};

struct Exploration {
  int gpus = 0;
  const Collective* collective = nullptr;
  Bytes size;
  int tried = 0;
  /// Every feasible one, within the limits or not.
  std::vector<ExploredDesign> designs;
  /// Indices into `designs`, cheapest first.
  std::vector<std::size_t> front;
  /// These two are indices into `designs` too. They go by predictions, or by bounds where there
  /// are none. The recommended is the cheapest that is as fast as the fastest.
  std::size_t fastest = 0;
  std::size_t recommended = 0;
};

/// Throws InfeasibleError when no design is within the limits.
Exploration explore(const Search& search, Progress& progress);

/// "$40.2M"
std::string rounded_dollars(Dollars amount);

}  // namespace railfab
