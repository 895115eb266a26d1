// Which jobs slowed, and when. A training job sends the same bytes in every step, so what its NICs
// send a second is its pace.
#pragma once
#include "analysis/evidence/sacct_reader.h"
#include "analysis/slowdown/recording.h"
#include "analysis/slowdown/steps.h"

namespace railfab {

enum class PaceSource { traffic, elapsed };

struct SlowedJob {
  /// Without sacct, a job with no id stands for the servers that slowed together.
  AccountedJob job;
  /// The run before it, if this one was slow from its start.
  std::optional<AccountedJob> earlier;
  PaceSource source{};
  /// It slowed between the first and the last, and likeliest at `since`.
  Instant earliest;
  Instant since;
  Instant latest;
  /// Bytes a second of one server, or runs a second.
  double pace_before = 0;
  double pace_after = 0;
  /// Whether it may as well be other work, and so counts only if a cause is found.
  bool is_doubtful = false;

  double loss() const { return 1 - pace_after / pace_before; }
};

/// What each server sends a second.
class ServerTraffic {
 public:
  ServerTraffic(const Recording& recording, const Timeline& timeline, const Fabric* fabric);

  /// The mean over its servers, in the cells that it fills.
  Levels of(const AccountedJob& job) const;
  /// Of all traffic, what servers sent while they were in none of these.
  double share_outside(std::span<const AccountedJob> jobs) const;
  const std::map<std::string, Levels>& by_server() const { return by_server_; }

 private:
  const Timeline& timeline_;
  std::map<std::string, Levels> by_server_;
};

/// Whether it ran when things were slow.
bool is_current(const AccountedJob& job, const Timeline& timeline);

/// `jobs` are in order of their start. The most servers' worth of loss comes first.
std::vector<SlowedJob> find_slowed_jobs(std::span<const AccountedJob> jobs,
                                        const ServerTraffic& traffic, const Timeline& timeline);

}  // namespace railfab
