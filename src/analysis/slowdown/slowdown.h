// Why it is slower than it was. Series become tracks on one timeline (recording.h). Steps in the
// jobs' traffic say what slowed and when (slowed_jobs.h), and steps in all other tracks say what
// changed (changes.h). A change is a cause if it is on the job's ways (job_ways.h) and began with
// the slowdown, and its simulated cost ranks it.
#pragma once
#include "analysis/diagnose/finding.h"
#include "analysis/slowdown/slowed_jobs.h"
#include "core/progress.h"
#include "plan/workload/collective.h"

namespace railfab {

/// Where the likeliest cause lies.
enum class SlowdownVerdict { no_change, network, placement, not_the_network, unexplained };
constexpr auto kSlowdownVerdicts = std::to_array<Named<SlowdownVerdict>>({
    {"no_change", SlowdownVerdict::no_change},
    {"network", SlowdownVerdict::network},
    {"placement", SlowdownVerdict::placement},
    {"not_the_network", SlowdownVerdict::not_the_network},
    {"unexplained", SlowdownVerdict::unexplained},
});

struct SlowdownCause {
  Finding finding;
  SlowdownVerdict verdict{};
  /// Absent for a fault that was there all along.
  std::optional<Instant> since;
  /// The ids of those that it bears on. The two losses are the first one's.
  std::vector<std::string> jobs;
  std::optional<double> measured_loss;
  std::optional<double> simulated_loss;
  /// Of lost packets. How many end in a timeout depends on the job's messages.
  bool leaves_out_timeouts = false;
  /// Whether the simulated loss is too small to account for the measured one.
  bool falls_short = false;
  /// The one that was simulated.
  std::string_view collective;
};

struct SlowdownDiagnosis {
  std::vector<SlowedJob> slowed;
  /// The likeliest first.
  std::vector<SlowdownCause> causes;
  /// What there was no evidence of, in words.
  std::vector<std::string> unseen;

  SlowdownVerdict verdict() const {
    if (!slowed.empty() && (causes.empty() || causes.front().finding.severity != Severity::error)) {
      return SlowdownVerdict::unexplained;
    }
    return causes.empty() ? SlowdownVerdict::no_change : causes.front().verdict;
  }
};

struct ServiceHistory {
  /// Null without a spec.
  const Cluster* cluster;
  const ExportedNames& names;
  Timeline timeline;
  Recording recording;
  std::vector<AccountedJob> jobs;
};

/// A job's traffic is not known, so a cost is simulated for each of `collectives` until one fits.
SlowdownDiagnosis explain_slowdown(ServiceHistory history,
                                   std::span<const Collective* const> collectives,
                                   Warnings& warnings, Progress& progress);

}  // namespace railfab
