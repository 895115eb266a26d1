#include "analysis/slowdown/suspects.h"

#include "analysis/slowdown/cause_wording.h"
#include "plan/config/fault_limits.h"

namespace railfab {
namespace {

// Of each job, so many changes and so many neighbours are simulated.
constexpr std::size_t kMostSuspects = 8;

// The job's real traffic is not known, and one launch differs from the mean of several.
bool is_of_size(std::optional<double> simulated_loss, double measured_loss) {
  constexpr double kLeastShareOfLoss = 0.25;
  return simulated_loss.value_or(0) >= kLeastShareOfLoss * measured_loss;
}

bool is_symptom(const WatchedChange& change) { return change.kind > ChangeKind::receiver_pauses; }

// A job goes at the pace of its slowest GPU, if it does nothing but compute.
std::optional<double> loss_of_clock(const WatchedChange& change, const Recording& recording) {
  const Track* clock = recording.find(change.part, Measure::clock);
  if (clock == nullptr || change.kind != ChangeKind::gpu_throttle) {
    return std::nullopt;
  }
  double best = 0;
  for (const Track& track : recording.of_device(change.part.device)) {
    if (track.row->measure == Measure::clock) {
      best = std::fmax(best, last_level(track.levels));
    }
  }
  if (change.track == clock) {
    return change.step.loss();
  }
  return best > 0 ? std::optional(1 - last_level(clock->levels) / best) : std::nullopt;
}

}  // namespace

SuspectSearch::SuspectSearch(const ServiceHistory& history,
                             std::span<const Collective* const> collectives, Progress& progress)
    : history_(history),
      timeline_(history.timeline),
      fabric_(history.cluster == nullptr ? nullptr : &history.cluster->fabric) {
  if (history.cluster != nullptr) {
    for (const Collective* collective : collectives) {
      models_.emplace_back(*history.cluster, *collective, progress);
    }
    ways_ = &models_.front();
  }
}

bool SuspectSearch::touches(const WatchedChange& change, const AccountedJob& job) {
  if (change.part.arc == kNoId<ArcId>) {
    const Reporter reporter = change.track->row->reporter;
    const bool is_of_server = reporter <= Reporter::host_interface || change.is_of_gpu();
    // Without a spec, any switch may be on its way.
    return (!is_of_server || std::ranges::count(job.nodes, change.part.device) > 0) &&
           (change.is_of_gpu() || job.nodes.size() > 1);
  }
  return std::ranges::binary_search(ways_->links(job), link_of(change.part.arc)) ||
         std::ranges::any_of(change.companions, [&](const WatchedChange& other) {
           return other.is_outage() && touches(other, job);
         });
}

/// False only if counters show that the link was idle both before and since.
bool SuspectSearch::carried_traffic(const WatchedChange& change) const {
  constexpr double kIdleShareOfSpeed = 0.001;
  const ArcId arc = change.part.arc;
  if (arc == kNoId<ArcId> || change.is_outage()) {
    return true;
  }
  return std::ranges::any_of(std::array{arc, reversed(arc)}, [&](ArcId way) {
    const Track* sent = history_.recording.find(part_at(*fabric_, way), Measure::sent_bytes);
    return sent == nullptr || std::ranges::any_of(sent->levels, [&](float rate) {
             return rate > kIdleShareOfSpeed * fabric_->speed(arc).bytes_per_second();
           });
  });
}

bool SuspectSearch::is_timely(Instant time, const SlowedJob& slowed) const {
  return time >= slowed.earliest - timeline_.blur() && time <= slowed.latest + timeline_.blur();
}

bool SuspectSearch::came_with(const WatchedChange& change, const SlowedJob& slowed) {
  const Instant onset = timeline_.start_of(change.step.cell);
  const bool was_met_later = change.is_fault && slowed.earlier && onset < slowed.since &&
                             !touches(change, *slowed.earlier);
  return was_met_later || (!change.is_standing &&
                           (is_timely(onset, slowed) ||
                            is_timely(onset - change.step.early_cells * timeline_.step(), slowed)));
}

std::optional<Explains> SuspectSearch::how_well(const WatchedChange& change,
                                                const SlowdownCause& cause,
                                                const SlowedJob& slowed) {
  // A fault may take a while to tell, as when a job is between phases.
  constexpr std::chrono::minutes kLongestLag{30};
  const bool fits = is_of_size(cause.simulated_loss, slowed.loss());
  if (!came_with(change, slowed)) {
    const bool is_recent = slowed.earliest - timeline_.start_of(change.step.cell) <= kLongestLag;
    if (fits) {
      return Explains::small_fault;
    }
    return is_recent ? std::optional(Explains::slight_fault) : std::nullopt;
  }
  if (!change.is_fault) {
    if (is_symptom(change) || slowed.earlier) {
      return Explains::symptom;
    }
    return fits ? Explains::fault : Explains::strain;
  }
  if (fits) {
    return Explains::fault;
  }
  const bool is_within_standard =
      change.kind == ChangeKind::link_errors && change.part.arc != kNoId<ArcId> &&
      change.step.after <
          kWorstBitErrorRatio * 8 * fabric_->speed(change.part.arc).bytes_per_second();
  if (change.is_standing || is_within_standard) {
    return Explains::slight_fault;
  }
  // The cost of errors leaves out timeouts, so it is only a least cost.
  const bool has_whole_cost = cause.simulated_loss && change.kind <= ChangeKind::link_speed;
  return has_whole_cost ? Explains::small_fault : Explains::fault;
}

void SuspectSearch::set_cost(SlowdownCause& cause, double measured_loss,
                             const std::function<std::optional<BandwidthCost>(JobWays&)>& cost_by) {
  for (JobWays& model : models_) {
    if (const auto cost = cost_by(model); cost && cause.simulated_loss < cost->share()) {
      cause.finding.cost = cost;
      cause.simulated_loss = cost->share();
      cause.collective = model.collective().name;
    }
    if (is_of_size(cause.simulated_loss, measured_loss)) {
      break;
    }
  }
}

SlowdownCause SuspectSearch::costed(const WatchedChange& change, const AccountedJob& job,
                                    double measured_loss) {
  SlowdownCause cause = cause_of_change(change, timeline_, fabric_);
  if (change.is_of_gpu()) {
    cause.simulated_loss = loss_of_clock(change, history_.recording);
  } else {
    cause.leaves_out_timeouts = change.loses_packets();
    set_cost(cause, measured_loss, [&](JobWays& model) { return model.cost_of(job, change); });
  }
  return cause;
}

Neighbors SuspectSearch::sharing_links(const AccountedJob& job, Instant time) {
  Neighbors others;
  for (const AccountedJob& other : history_.jobs) {
    if (other.start <= time && other.end.value_or(time) >= time && other.id != job.id &&
        others.size() < kMostSuspects && ways_->shared_links(job, other) > 0) {
      others.push_back(&other);
    }
  }
  return others;
}

void SuspectSearch::add_crowding(const SlowedJob& slowed, std::vector<CauseSuspect>& found) {
  const auto add = [&](SlowdownCause cause, bool needs_cost, const auto& cost_by) {
    set_cost(cause, slowed.loss(), cost_by);
    const bool fits = is_of_size(cause.simulated_loss, slowed.loss());
    if (fits || !needs_cost) {
      found.push_back({std::move(cause), fits ? Explains::crowding : Explains::slight_crowding});
    }
  };
  if (slowed.earlier && slowed.earlier->nodes != slowed.job.nodes) {
    const AccountedJob& earlier = *slowed.earlier;
    const std::size_t before = ways_->leaves(earlier).size();
    const std::size_t now = ways_->leaves(slowed.job).size();
    add(cause_of_move(slowed, before, now), now <= before, [&](JobWays& model) {
      return model.cost_of_move(
          earlier, sharing_links(earlier, earlier.end.value_or(slowed.since) - timeline_.blur()),
          slowed.job, sharing_links(slowed.job, slowed.since + timeline_.blur()));
    });
  }
  std::size_t neighbors = 0;
  for (const AccountedJob& other : history_.jobs) {
    // A job takes some minutes to load before it sends.
    const bool is_new =
        is_timely(other.start, slowed) || is_timely(other.start + timeline_.blur(), slowed);
    const bool stayed = !other.end || *other.end > slowed.latest + timeline_.blur();
    if (!is_new || !stayed || other.id == slowed.job.id || neighbors == kMostSuspects) {
      continue;
    }
    if (const std::size_t shared = ways_->shared_links(slowed.job, other); shared > 0) {
      ++neighbors;
      add(cause_of_neighbor(other, shared), false,
          [&](JobWays& model) { return model.cost_of_neighbor(slowed.job, other); });
    }
  }
}

std::vector<CauseSuspect> SuspectSearch::suspects(const SlowedJob& slowed,
                                                  std::span<const WatchedChange> changes) {
  std::vector<const WatchedChange*> near;
  for (const WatchedChange& change : changes) {
    const bool came_before = change.is_fault && !change.is_standing &&
                             timeline_.start_of(change.step.cell) < slowed.since;
    if (touches(change, slowed.job) && carried_traffic(change) &&
        (came_before || came_with(change, slowed))) {
      near.push_back(&change);
    }
  }
  // Faults first, and of one signal the greatest change.
  std::ranges::stable_sort(near, {}, [&](const WatchedChange* change) {
    return std::tuple(!came_with(*change, slowed), change->is_standing, !change->is_fault,
                      change->kind, change->track->row->value,
                      -std::abs(change->step.after - change->step.before));
  });
  std::vector<CauseSuspect> found;
  std::set<ChangeKind> symptoms;
  std::size_t simulated = 0;
  for (const WatchedChange* change : near) {
    if (simulated < kMostSuspects &&
        (!is_symptom(*change) || symptoms.insert(change->kind).second)) {
      ++simulated;
      SlowdownCause cause = costed(*change, slowed.job, slowed.loss());
      if (const auto explains = how_well(*change, cause, slowed)) {
        found.push_back({std::move(cause), *explains, change});
      }
    }
  }
  if (ways_ != nullptr && !slowed.is_doubtful) {
    add_crowding(slowed, found);
  }
  for (CauseSuspect& suspect : found) {
    SlowdownCause& cause = suspect.cause;
    cause.falls_short = cause.simulated_loss && !is_of_size(cause.simulated_loss, slowed.loss());
  }
  // A cost that the model cannot give is taken to be the whole loss, and none explains more.
  std::ranges::stable_sort(found, {}, [&](const CauseSuspect& suspect) {
    return std::pair(suspect.explains,
                     -std::min(slowed.loss(), suspect.cause.simulated_loss.value_or(1)));
  });
  return found;
}

}  // namespace railfab
