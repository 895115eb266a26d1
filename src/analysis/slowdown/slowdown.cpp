#include "analysis/slowdown/slowdown.h"

#include <fmt/core.h>

#include "analysis/slowdown/cause_wording.h"
#include "analysis/slowdown/suspects.h"

namespace railfab {
namespace {

// Beyond these, jobs and faults are listed without a search for causes or a cost.
constexpr std::size_t kMostExplainedJobs = 32;
constexpr std::size_t kMostCostedFaults = 8;

/// By the names that tracks have, without those on other machines, and in order of their start.
void keep_own_jobs(ServiceHistory& history, Warnings& warnings) {
  std::set<std::string> unknown;
  for (AccountedJob& job : history.jobs) {
    for (std::string& node : job.nodes) {
      std::string device = history.names.device(node);
      if (device.empty()) {
        unknown.insert(node);
      }
      node = std::move(device);
    }
    std::erase(job.nodes, "");
  }
  warn_of_names(unknown, "sacct's nodes that the spec lacks are left out",
                "if they are this cluster's, put their names in servers.names", warnings);
  std::erase_if(history.jobs, [](const AccountedJob& job) { return job.nodes.empty(); });
  // Of two records of one run, the later knows its end.
  std::ranges::sort(history.jobs, {}, [](const AccountedJob& job) {
    return std::tuple(job.start, std::string_view(job.id), !job.end);
  });
  const auto repeats = std::ranges::unique(history.jobs, {}, [](const AccountedJob& job) {
    return std::pair(job.start, std::string_view(job.id));
  });
  history.jobs.erase(repeats.begin(), repeats.end());
}

std::vector<std::string> unseen_in(const ServiceHistory& history) {
  constexpr auto kWanted = std::to_array<Named<Measure>>({
      {"traffic", Measure::sent_bytes},
      {"link speeds", Measure::speed},
      {"link errors", Measure::errors},
      {"GPU clocks", Measure::clock},
      {"Xids", Measure::xid},
      {"NVLink errors", Measure::nvlink_errors},
  });
  const auto has = [&](auto is_wanted) {
    return std::ranges::any_of(history.recording.tracks,
                               [&](const Track& track) { return is_wanted(*track.row); });
  };
  std::vector<std::string> unseen;
  for (const auto& wanted : kWanted) {
    if (!has([&](const SignalRow& row) { return row.measure == wanted.value; })) {
      unseen.emplace_back(wanted.name);
    }
  }
  if (!has([](const SignalRow& row) {
        return row.measure >= Measure::paused_time && row.measure <= Measure::waited_bytes;
      })) {
    unseen.emplace_back("pauses");
  }
  if (!has([](const SignalRow& row) {
        return row.reporter >= Reporter::switch_port && row.reporter <= Reporter::ib_switch_port;
      })) {
    unseen.emplace_back("switches");
  }
  if (history.jobs.empty()) {
    unseen.emplace_back("jobs");
  }
  if (history.cluster == nullptr) {
    unseen.emplace_back("paths");
  }
  return unseen;
}

class SlowdownInquiry {
 public:
  SlowdownInquiry(const ServiceHistory& history, std::span<const Collective* const> collectives,
                  Progress& progress)
      : history_(history),
        fabric_(history.cluster == nullptr ? nullptr : &history.cluster->fabric),
        traffic_(history.recording, history.timeline, fabric_),
        changes_(find_changes(history.recording, history.timeline, fabric_, progress)),
        search_(history, collectives, progress) {}

  SlowdownDiagnosis conclude(Warnings& warnings) && {
    constexpr double kMostShareOutsideJobs = 0.15;
    if (const double share = traffic_.share_outside(history_.jobs);
        !history_.jobs.empty() && share > kMostShareOutsideJobs) {
      warnings.push_back(
          {.code = "traffic_outside_jobs",
           .cause = fmt::format(
               "{:.0f}% of the traffic is outside any of sacct's jobs, so a slowdown may be missed",
               100 * share),
           .fix = "run sacct with -a, and set TZ to the zone that it ran in"});
    }
    for (SlowedJob& slowed : find_slowed_jobs(history_.jobs, traffic_, history_.timeline)) {
      if (result_.slowed.size() < kMostExplainedJobs ? explain(slowed) : !slowed.is_doubtful) {
        result_.slowed.push_back(std::move(slowed));
      }
    }
    add_other_faults();
    // Each job's likeliest cause comes before any job's other ones.
    std::ranges::stable_sort(result_.causes, {},
                             [](const SlowdownCause& cause) { return cause.finding.severity; });
    result_.unseen = unseen_in(history_);
    return std::move(result_);
  }

 private:
  /// False if it is no slowdown after all.
  bool explain(const SlowedJob& slowed) {
    std::vector<CauseSuspect> suspects = search_.suspects(slowed, changes_);
    const Explains best_fit = suspects.empty() ? Explains::symptom : suspects.front().explains;
    const bool is_firm = best_fit <= Explains::slight_crowding;
    if (slowed.is_doubtful && !is_firm) {
      // Without sacct, a fall is still worth telling of, unless it is a job's end.
      constexpr double kLossAtEnd = 0.9;
      return slowed.job.id.empty() && slowed.loss() < kLossAtEnd;
    }
    if (suspects.empty()) {
      suspects.push_back({unexplained_slowdown(slowed)});
    }
    const Finding& best = suspects.front().cause.finding;
    const std::string leading = best.code + (best.device.empty() ? "" : " at " + best.device) +
                                (best.port.empty() ? "" : ":" + best.port);
    for (CauseSuspect& suspect : suspects) {
      const bool is_first = &suspect == &suspects.front();
      Finding& finding = suspect.cause.finding;
      finding.severity = is_first && is_firm ? Severity::error : Severity::warning;
      finding.follows_from =
          !is_first && suspect.explains == Explains::symptom && is_firm ? leading : "";
      suspect.cause.measured_loss = slowed.loss();
      add(suspect, slowed.job);
    }
    return true;
  }

  /// A change that bears on several jobs is told once.
  void add(const CauseSuspect& suspect, const AccountedJob& job) {
    std::size_t place = result_.causes.size();
    if (suspect.change != nullptr) {
      place = places_.try_emplace(suspect.change, place).first->second;
    }
    if (place == result_.causes.size()) {
      result_.causes.push_back(suspect.cause);
    }
    SlowdownCause& cause = result_.causes[place];
    cause.finding.severity = std::min(cause.finding.severity, suspect.cause.finding.severity);
    if (!job.id.empty()) {
      cause.jobs.push_back(job.id);
    }
  }

  /// The largest running job that it touches, or else all servers.
  AccountedJob most_exposed(const WatchedChange& change) {
    const AccountedJob* largest = nullptr;
    for (const AccountedJob& job : history_.jobs) {
      if (is_current(job, history_.timeline) &&
          (largest == nullptr || job.nodes.size() > largest->nodes.size()) &&
          search_.touches(change, job)) {
        largest = &job;
      }
    }
    AccountedJob all;
    for (const DeviceId server : fabric_ == nullptr ? IdRange<DeviceId>{} : fabric_->server_ids()) {
      all.nodes.push_back(fabric_->devices[server].name);
    }
    return largest == nullptr ? all : *largest;
  }

  std::optional<double> loss_at(int cell, const AccountedJob& job) const {
    const Levels levels = traffic_.of(job);
    const LevelStep step{cell, median_level(std::span(levels).first(cell)),
                         median_level(std::span(levels).subspan(cell))};
    // A job that slowed at another time lost nothing that could be told apart.
    const bool has_slowed = std::ranges::any_of(
        result_.slowed, [&](const SlowedJob& each) { return each.job.id == job.id; });
    return !job.id.empty() && !has_slowed && step.before > 0 && step.after >= 0
               ? std::optional(std::max(0.0, step.loss()))
               : std::nullopt;
  }

  void add_other_faults() {
    const std::size_t first = result_.causes.size();
    for (const WatchedChange& change : changes_) {
      if (!change.is_fault || change.is_standing || places_.contains(&change)) {
        continue;
      }
      const bool is_costed = result_.causes.size() - first < kMostCostedFaults;
      const AccountedJob job = is_costed ? most_exposed(change) : AccountedJob{};
      SlowdownCause cause = search_.costed(change, job, 0);
      cause.finding.severity = Severity::warning;
      cause.finding.message += "; no job is seen to have slowed with it";
      cause.measured_loss = loss_at(change.step.cell, job);
      add({std::move(cause), Explains::small_fault, &change}, job);
    }
    // What a running job crosses comes before what none does.
    std::stable_sort(result_.causes.begin() + static_cast<std::ptrdiff_t>(first),
                     result_.causes.end(), [](const SlowdownCause& a, const SlowdownCause& b) {
                       return std::pair(a.jobs.size(), a.simulated_loss) >
                              std::pair(b.jobs.size(), b.simulated_loss);
                     });
  }

  const ServiceHistory& history_;
  const Fabric* fabric_;
  const ServerTraffic traffic_;
  const std::vector<WatchedChange> changes_;
  SuspectSearch search_;
  SlowdownDiagnosis result_;
  std::map<const WatchedChange*, std::size_t> places_;
};

}  // namespace

SlowdownDiagnosis explain_slowdown(ServiceHistory history,
                                   std::span<const Collective* const> collectives,
                                   Warnings& warnings, Progress& progress) {
  keep_own_jobs(history, warnings);
  return SlowdownInquiry(history, collectives, progress).conclude(warnings);
}

}  // namespace railfab
