// The changes that can have slowed one job, ranked.
#pragma once
#include <deque>

#include "analysis/slowdown/job_ways.h"
#include "analysis/slowdown/slowdown.h"

namespace railfab {

/// How well a change explains a slowdown, best first.
enum class Explains {
  /// It is wrong under any load, and its cost is of the loss's size or beyond the model.
  fault,
  /// A lower clock, or a NIC's pauses, within one run.
  strain,
  /// A placement or a neighbour whose cost is of the loss's size.
  crowding,
  /// The same two, where the model gives too small a cost, or the fault came earlier.
  small_fault,
  slight_crowding,
  /// Errors within what a link may have, or a fault that was there all along and costs little.
  slight_fault,
  /// What any congestion, or any new launch, brings.
  symptom,
};

struct CauseSuspect {
  SlowdownCause cause;
  Explains explains{};
  /// Null for a placement or a neighbour.
  const WatchedChange* change = nullptr;
};

class SuspectSearch {
 public:
  SuspectSearch(const ServiceHistory& history, std::span<const Collective* const> collectives,
                Progress& progress);

  /// Best first.
  std::vector<CauseSuspect> suspects(const SlowedJob& slowed,
                                     std::span<const WatchedChange> changes);

  bool touches(const WatchedChange& change, const AccountedJob& job);
  /// With its simulated cost to that job.
  SlowdownCause costed(const WatchedChange& change, const AccountedJob& job, double measured_loss);

 private:
  bool carried_traffic(const WatchedChange& change) const;
  bool is_timely(Instant time, const SlowedJob& slowed) const;
  /// Whether it began with the slowdown, or the job moved onto it then.
  bool came_with(const WatchedChange& change, const SlowedJob& slowed);
  std::optional<Explains> how_well(const WatchedChange& change, const SlowdownCause& cause,
                                   const SlowedJob& slowed);
  /// By the first collective whose cost is of the loss's size, or else by the costliest.
  void set_cost(SlowdownCause& cause, double measured_loss,
                const std::function<std::optional<BandwidthCost>(JobWays&)>& cost_by);
  /// The jobs that share links with it at that time.
  Neighbors sharing_links(const AccountedJob& job, Instant time);
  void add_crowding(const SlowedJob& slowed, std::vector<CauseSuspect>& found);

  const ServiceHistory& history_;
  const Timeline& timeline_;
  const Fabric* fabric_;
  /// One for each collective, and none without a spec.
  std::deque<JobWays> models_;
  JobWays* ways_ = nullptr;
};

}  // namespace railfab
