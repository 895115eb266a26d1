#include "analysis/slowdown/slowed_jobs.h"

#include <ranges>

namespace railfab {
namespace {

// Less is within what a healthy job's pace drifts by.
constexpr double kLeastLoss = 0.03;
// Between two launches, ECMP's hash and other GPUs add to that.
constexpr double kLeastLossOfRerun = 0.05;
// Bytes a second. A server that sends less is not training over the network.
constexpr double kLeastTraffic = 1e7;

void add_levels(Levels& sums, const Levels& levels) {
  sums.resize(levels.size());
  std::ranges::transform(sums, levels, sums.begin(), std::plus());
}

// These are what Slurm calls a job that its user did not name.
bool has_own_name(const AccountedJob& job) {
  constexpr auto kDefaults =
      std::to_array<std::string_view>({"", "bash", "sh", "zsh", "interactive", "sbatch", "wrap",
                                       "allocation", "python", "python3"});
  return std::ranges::count(kDefaults, job.name) == 0;
}

/// The runs of the same work that it follows, the latest first.
std::vector<const AccountedJob*> earlier_runs(const AccountedJob& job,
                                              std::span<const AccountedJob> jobs) {
  std::vector<const AccountedJob*> runs;
  Instant start = job.start;
  for (const AccountedJob& other : jobs | std::views::reverse) {
    if (other.start < start && other.end && *other.end <= start && other.name == job.name &&
        other.user == job.user && other.nodes.size() == job.nodes.size() && has_own_name(job)) {
      runs.push_back(&other);
      start = other.start;
    }
  }
  return runs;
}

std::optional<LevelStep> fall_of_traffic(const Levels& levels, const Timeline& timeline) {
  const auto step = lasting_fall(levels, timeline, kLeastLoss);
  return step && step->before >= kLeastTraffic ? step : std::nullopt;
}

SlowedJob slowed_in_run(AccountedJob job, const LevelStep& step, const Timeline& timeline) {
  const bool has_no_id = job.id.empty();
  return {.job = std::move(job),
          .source = PaceSource::traffic,
          .earliest = timeline.start_of(step.cell - step.early_cells),
          .since = timeline.start_of(step.cell),
          .latest = timeline.start_of(step.cell + step.late_cells),
          .pace_before = step.before,
          .pace_after = step.after,
          .is_doubtful = has_no_id};
}

/// Against the runs before it. It may have slowed in one of them, or with the start of one.
std::optional<SlowedJob> slowed_over_runs(const AccountedJob& job,
                                          std::span<const AccountedJob* const> earlier,
                                          const ServerTraffic& traffic, const Timeline& timeline) {
  Levels levels = traffic.of(job);
  for (const AccountedJob* run : earlier) {
    overlay(levels, traffic.of(*run));
  }
  const auto step = fall_of_traffic(levels, timeline);
  if (!step || step->loss() < kLeastLossOfRerun) {
    return std::nullopt;
  }
  SlowedJob slowed = slowed_in_run(job, *step, timeline);
  const AccountedJob* later = &job;
  for (const AccountedJob* run : earlier) {
    // A run that had two good cells was not slow from its start.
    if (slowed.latest >= *run->end - timeline.blur() &&
        slowed.since < later->start + 2 * timeline.step()) {
      slowed.earlier = *run;
      slowed.earliest = std::min(slowed.earliest, *run->end);
      slowed.since = later->start;
      slowed.latest = std::max(slowed.latest, later->start);
      break;
    }
    later = run;
  }
  return slowed;
}

/// A run that took longer than those that completed while all was well, by more than they differ.
std::optional<SlowedJob> slowed_by_elapsed(const AccountedJob& job,
                                           std::span<const AccountedJob* const> earlier,
                                           const Timeline& timeline) {
  const auto elapsed = [](const AccountedJob& run) {
    return static_cast<float>((*run.end - run.start).count());
  };
  Levels good;
  const AccountedJob* last_good = nullptr;
  for (const AccountedJob* run : earlier) {
    if (run->is_completed && run->start <= timeline.before + timeline.blur()) {
      good.push_back(elapsed(*run));
      last_good = last_good == nullptr ? run : last_good;
    }
  }
  if (last_good == nullptr || !job.is_completed || !job.end || median_level(good) <= 0 ||
      (1 - kLeastLossOfRerun) * elapsed(job) <=
          2 * std::ranges::max(good) - std::ranges::min(good)) {
    return std::nullopt;
  }
  return SlowedJob{job,       *last_good, PaceSource::elapsed,    last_good->start,
                   job.start, *job.end,   1 / median_level(good), 1 / elapsed(job)};
}

std::optional<SlowedJob> judge_job(const AccountedJob& job, std::span<const AccountedJob> jobs,
                                   const ServerTraffic& traffic, const Timeline& timeline) {
  const Levels own = traffic.of(job);
  if (!(median_level(own) >= kLeastTraffic) && !fall_of_traffic(own, timeline)) {
    auto slowed = slowed_by_elapsed(job, earlier_runs(job, jobs), timeline);
    if (slowed) {
      slowed->is_doubtful = !std::isnan(median_level(own));
    }
    return slowed;
  }
  if (!is_current(job, timeline)) {
    return std::nullopt;
  }
  if (const auto step = fall_of_traffic(own, timeline)) {
    return slowed_in_run(job, *step, timeline);
  }
  if (const auto earlier = earlier_runs(job, jobs); !earlier.empty()) {
    return slowed_over_runs(job, earlier, traffic, timeline);
  }
  // The user's last job on the same servers may be the same work under another name.
  for (const AccountedJob& other : jobs | std::views::reverse) {
    if (other.end && *other.end <= job.start && other.user == job.user &&
        other.nodes == job.nodes) {
      auto slowed = slowed_over_runs(job, std::array{&other}, traffic, timeline);
      if (slowed) {
        slowed->is_doubtful = true;
      }
      return slowed;
    }
  }
  return std::nullopt;
}

std::vector<SlowedJob> slowed_together(const ServerTraffic& traffic, const Timeline& timeline) {
  std::multimap<int, std::string> by_onset;
  for (const auto& [server, levels] : traffic.by_server()) {
    if (const auto step = fall_of_traffic(levels, timeline)) {
      by_onset.emplace(step->cell, server);
    }
  }
  std::vector<SlowedJob> slowed;
  for (auto first = by_onset.begin(), end = first; first != by_onset.end(); first = end) {
    end = by_onset.upper_bound(timeline.cell_at(timeline.start_of(first->first) + timeline.blur()));
    AccountedJob group{.start = timeline.start_of(-1)};
    std::transform(first, end, std::back_inserter(group.nodes),
                   [](const auto& entry) { return entry.second; });
    std::ranges::sort(group.nodes, naturally_before);
    if (const auto step = fall_of_traffic(traffic.of(group), timeline)) {
      slowed.push_back(slowed_in_run(std::move(group), *step, timeline));
    }
  }
  return slowed;
}

}  // namespace

ServerTraffic::ServerTraffic(const Recording& recording, const Timeline& timeline,
                             const Fabric* fabric)
    : timeline_(timeline) {
  // What a server's leaves send to it serves as well, since collectives send what they receive.
  std::map<std::string, Levels> from_leaves;
  std::set<ArcId> counted_arcs;
  for (const Track& track : recording.tracks) {
    const ArcId arc = track.part.arc;
    if (track.row->value == Signal::nic_sent_bytes) {
      add_levels(by_server_[track.part.device], track.levels);
    } else if (track.row->measure == Measure::sent_bytes && arc != kNoId<ArcId> &&
               fabric->is_host(fabric->head(arc).device) && counted_arcs.insert(arc).second) {
      add_levels(from_leaves[fabric->devices[fabric->head(arc).device].name], track.levels);
    }
  }
  by_server_.merge(from_leaves);
}

Levels ServerTraffic::of(const AccountedJob& job) const {
  const int first = std::max(0, static_cast<int>(std::ceil(timeline_.position(job.start))));
  const int end = job.end ? timeline_.cell_at(*job.end) : timeline_.cells();
  Levels sums(timeline_.cells());
  Levels counts(timeline_.cells());
  for (const std::string& node : job.nodes) {
    const auto found = by_server_.find(node);
    for (int cell = first; found != by_server_.end() && cell < end; ++cell) {
      if (const float level = found->second[cell]; !std::isnan(level)) {
        sums[cell] += level;
        ++counts[cell];
      }
    }
  }
  std::ranges::transform(sums, counts, sums.begin(),
                         [](float sum, float count) { return count > 0 ? sum / count : kNoLevel; });
  return sums;
}

double ServerTraffic::share_outside(std::span<const AccountedJob> jobs) const {
  std::map<std::string_view, std::vector<bool>> in_job;
  for (const AccountedJob& job : jobs) {
    for (const std::string& node : job.nodes) {
      std::vector<bool>& cells = in_job.try_emplace(node, timeline_.cells()).first->second;
      const int first = timeline_.cell_at(job.start);
      std::fill(
          cells.begin() + first,
          job.end ? cells.begin() + std::max(first, timeline_.cell_at(*job.end)) : cells.end(),
          true);
    }
  }
  double all = 0;
  double outside = 0;
  for (const auto& [server, levels] : by_server_) {
    const std::vector<bool>& cells = in_job.try_emplace(server, timeline_.cells()).first->second;
    for (std::size_t cell = 0; cell < levels.size(); ++cell) {
      const double sent = levels[cell] >= kLeastTraffic ? levels[cell] : 0;
      all += sent;
      outside += cells[cell] ? 0 : sent;
    }
  }
  return all > 0 ? outside / all : 0;
}

bool is_current(const AccountedJob& job, const Timeline& timeline) {
  return job.start <= timeline.after + timeline.blur() &&
         (!job.end || *job.end >= timeline.after - timeline.blur());
}

std::vector<SlowedJob> find_slowed_jobs(std::span<const AccountedJob> jobs,
                                        const ServerTraffic& traffic, const Timeline& timeline) {
  std::vector<SlowedJob> slowed;
  if (jobs.empty()) {
    slowed = slowed_together(traffic, timeline);
  }
  // Of the runs that have ended, only the last of each name tells how things stand.
  std::set<std::pair<std::string_view, std::string_view>> later_names;
  for (const AccountedJob& job : jobs | std::views::reverse) {
    const bool has_begun = job.start <= timeline.after + timeline.blur();
    const bool is_last = has_begun && job.end && *job.end > timeline.before &&
                         later_names.emplace(job.name, job.user).second;
    if (is_last || is_current(job, timeline)) {
      if (auto found = judge_job(job, jobs, traffic, timeline)) {
        slowed.push_back(*std::move(found));
      }
    }
  }
  std::ranges::stable_sort(slowed, std::greater(), [](const SlowedJob& each) {
    return each.loss() * static_cast<double>(each.job.nodes.size());
  });
  return slowed;
}

}  // namespace railfab
