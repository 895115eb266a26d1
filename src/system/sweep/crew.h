// Many runs, on one machine or over MPI. A point is a number here, and its result is text.
//
// Rank 0 leads: it sends the others what they need to know, hands a point to each worker that comes
// free, and alone sees the results. Every rank has workers, rank 0 too. Without a launcher there is
// only rank 0, and MPI is never loaded.
#pragma once
#include <memory>

#include "core/progress.h"
#include "system/sweep/mpi_courier.h"
#include "system/sweep/worker_pool.h"

namespace railfab {

/// The first word of a message between ranks.
namespace crew_word {
/// To the leader.
constexpr const char* kHello = "hello";
constexpr const char* kResult = "result";
constexpr const char* kInterrupted = "interrupted";
constexpr const char* kBye = "bye";
/// From it.
constexpr const char* kBriefing = "briefing";
constexpr const char* kPoint = "point";
constexpr const char* kStop = "stop";
}  // namespace crew_word

/// The ranks of one launch.
class Crew {
 public:
  /// Make it before any thread. Ranks whose `version` differs are refused.
  explicit Crew(std::string version);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  /// However the leader's work ends, this lets the other ranks go.
  ~Crew();

  /// For the other ranks: runs the leader's points until it says stop.
  void follow(const std::function<RunPoint(const PipeMessage& briefing)>& prepare);

  /// For the leader, once: where each rank is.
  std::vector<RankPlace> roll_call(Progress& progress);
  /// Null without other ranks.
  MpiCourier* courier() { return courier_.get(); }

 private:
  bool is_leader() const { return !launcher_ || launcher_->rank == 0; }
  void dismiss(std::chrono::steady_clock::time_point deadline);

  std::string version_;
  std::optional<Launcher> launcher_ = find_launcher();
  std::unique_ptr<MpiCourier> courier_;
};

}  // namespace railfab
