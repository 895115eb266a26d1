#include "system/sweep/dispatch.h"

#include <algorithm>
#include <climits>
#include <deque>
#include <map>
#include <ranges>

#include "core/error.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

/// A save waits for the disk, and no point is handed out meanwhile.
constexpr std::chrono::seconds kTimeBetweenSaves{1};

struct Shift {
  /// A rank for each worker. Ranks take turns, so that a few points spread over all machines.
  std::deque<int> workers;
  std::map<std::string, int> workers_by_machine;
};

Shift shift_of(const std::vector<RankShare>& ranks, int most_on_machine, std::size_t most) {
  Shift shift;
  const int turns = std::ranges::max(ranks, {}, &RankShare::workers).workers;
  for (int turn = 0; turn < turns; ++turn) {
    for (int rank = 0; rank < std::ssize(ranks) && shift.workers.size() < most; ++rank) {
      int& on_machine = shift.workers_by_machine[ranks[rank].machine];
      if (turn < ranks[rank].workers && on_machine < most_on_machine) {
        shift.workers.push_back(rank);
        ++on_machine;
      }
    }
  }
  return shift;
}

class Dispatcher {
 public:
  Dispatcher(const SweepWork& work, const std::vector<RankShare>& ranks, MpiCourier* courier,
             Progress& progress)
      : points_by_rank(ranks.size()),
        work_(work),
        ranks_(ranks),
        courier_(courier),
        progress_(progress),
        pool_(work.run),
        all_workers_(shift_of(ranks, INT_MAX, SIZE_MAX).workers_by_machine) {}

  void run() {
    std::vector<std::size_t> points = work_.points;
    for (int most = INT_MAX; !points.empty(); most /= 2) {
      Shift shift = shift_of(ranks_, most, points.size());
      most = std::ranges::max(shift.workers_by_machine | std::views::values);
      points = run_round(points, std::move(shift), most == 1);
    }
  }

  void save() {
    if (!unsaved_.empty()) {
      work_.save(std::exchange(unsaved_, {}));
      next_save_ = std::chrono::steady_clock::now() + kTimeBetweenSaves;
    }
  }

  std::vector<int> points_by_rank;

 private:
  /// Returns the points that are worth another try.
  std::vector<std::size_t> run_round(const std::vector<std::size_t>& points, Shift shift,
                                     bool is_last_try) {
    std::deque<int>& idle = shift.workers;
    std::vector<std::size_t> again;
    for (std::size_t started = 0, ended = 0; ended < points.size();) {
      for (; started < points.size() && !idle.empty(); idle.pop_front()) {
        start(points[started++], idle.front(), shift);
      }
      if (std::chrono::steady_clock::now() >= next_save_) {
        save();
      }
      progress_.report("sweeping", finished_ / static_cast<double>(work_.points.size()));
      for (auto& [rank, result] : await_results()) {
        ++ended;
        idle.push_back(rank);
        if (is_last_try || result.end == PointEnd::done || result.end == PointEnd::failed) {
          ++finished_;
          ++points_by_rank[rank];
          unsaved_.push_back(std::move(result));
        } else {
          again.push_back(result.point);
        }
      }
      if (is_rank_interrupted_) {
        throw Interrupted();
      }
    }
    return again;
  }

  void start(std::size_t point, int rank, const Shift& shift) {
    const RankShare& share = ranks_[rank];
    const int sharers = shift.workers_by_machine.at(share.machine);
    // It takes the cores of the workers that are not on this shift.
    const int threads = std::min(all_workers_.at(share.machine) / sharers, share.workers);
    const PointOrder order{point, threads, sharers};
    if (rank == 0) {
      pool_.start(order);
    } else {
      courier_->send(rank, {crew_word::kPoint, pack_message(message_of(order))});
    }
  }

  /// Each with its rank. There may be none.
  std::vector<std::pair<int, PointResult>> await_results() {
    std::vector<const MessagePipe*> pipes = pool_.pipes();
    if (courier_ != nullptr) {
      pipes.push_back(&courier_->pipe());
    }
    MessagePipe::await_any(pipes, kLongestPipeWait);
    std::vector<std::pair<int, PointResult>> results;
    for (PointResult& result : pool_.take_results()) {
      results.emplace_back(0, std::move(result));
    }
    while (const auto delivery = courier_ != nullptr ? courier_->receive() : std::nullopt) {
      if (delivery->message.at(0) == crew_word::kResult) {
        results.emplace_back(delivery->from, result_in(unpack_message(delivery->message.at(1))));
      } else {
        is_rank_interrupted_ = true;
      }
    }
    return results;
  }

  const SweepWork& work_;
  const std::vector<RankShare>& ranks_;
  MpiCourier* courier_;
  Progress& progress_;
  WorkerPool pool_;
  /// By machine.
  std::map<std::string, int> all_workers_;
  std::vector<PointResult> unsaved_;
  std::chrono::steady_clock::time_point next_save_;
  int finished_ = 0;
  bool is_rank_interrupted_ = false;
};

}  // namespace

std::vector<int> dispatch_points(const SweepWork& work, const std::vector<RankShare>& ranks,
                                 MpiCourier* courier, Progress& progress) {
  if (courier != nullptr) {
    PipeMessage briefing = work.briefing;
    briefing.insert(briefing.begin(), crew_word::kBriefing);
    courier->send(MpiCourier::kOtherRanks, briefing);
  }
  Dispatcher dispatcher(work, ranks, courier, progress);
  try {
    dispatcher.run();
  } catch (const Error&) {
    const HeldInterrupts held;
    dispatcher.save();
    throw;
  }
  dispatcher.save();
  return dispatcher.points_by_rank;
}

}  // namespace railfab
