#include "sim/flow/event_loop.h"

#include "sim/flow/drain.h"
#include "sim/flow/max_min.h"

namespace railfab {
namespace {

// Ends that differ by no more than rounding error are one event.
constexpr double kSameTime = 1 + 1e-12;
// Over this many of a drain's steps, it is quicker than setting each flow's rate this many times.
constexpr double kStepsWatched = 16;
constexpr std::int64_t kRatesWorthDraining = 3;

class EventLoop {
 public:
  EventLoop(const SharingProblem& problem, Timetable& timetable, Progress& progress)
      : problem_(problem),
        timetable_(timetable),
        progress_(progress),
        solver_(problem),
        paces_(problem.flows().size()),
        running_(problem.flows().size()) {}

  static Bytes memory_for(ProblemSize size) {
    return total_of({room_for<Pace>(size.flows), IndexedHeap<FlowId>::memory_for(size.flows),
                     MaxMinSolver::memory_for(size), Drain::memory_for(size)});
  }

  void run(std::int64_t exact_rates) {
    while (timetable_.next_begin() != Timetable::kNever || !running_.empty()) {
      report(ended_);
      now_ = std::max(now_, std::min(timetable_.next_begin(),
                                     running_.empty() ? Timetable::kNever : running_.top_key()));
      end_due_flows();
      begin_due_flows();
      set_rates();
      if (rates_set_ > exact_rates && is_worth_draining()) {
        drain();
      }
    }
  }

 private:
  struct Pace {
    double rate = 0;
    double end = 0;
  };

  void report(std::size_t ended) {
    progress_.report("simulating", static_cast<double>(ended) / static_cast<double>(paces_.size()));
  }

  void end_due_flows() {
    for (; !running_.empty() && running_.top_key() <= now_ * kSameTime; running_.pop()) {
      timetable_.end(running_.top(), running_.top_key());
      ++ended_;
      solver_.stop(running_.top());
    }
  }

  void begin_due_flows() {
    while (timetable_.next_begin() <= now_ * kSameTime) {
      const FlowId flow = timetable_.take_next();
      if (problem_.demands(flow).empty() || timetable_.bytes(flow) == 0) {
        timetable_.end(flow, timetable_.begin(flow).count());
        ++ended_;
      } else {
        solver_.start(flow);
        youngest_begin_ = now_;
      }
    }
  }

  void set_rates() {
    for (const FlowId flow : solver_.solve()) {
      const Pace& pace = paces_[flow];
      set_pace(flow, pace.rate == 0 ? timetable_.bytes(flow) : (pace.end - now_) * pace.rate);
      ++rates_set_;
    }
  }

  void set_pace(FlowId flow, double bytes_left) {
    paces_[flow] = {solver_.rate(flow), now_ + bytes_left / solver_.rate(flow)};
    running_.set(flow, paces_[flow].end);
  }

  void watch_afresh() {
    watched_since_ = now_;
    rates_before_watch_ = rates_set_;
  }

  bool is_worth_draining() {
    if (now_ - watched_since_ >= kStepsWatched * Drain::kStep * (now_ - youngest_begin_)) {
      watch_afresh();
    }
    if (running_.empty() ||
        rates_set_ - rates_before_watch_ <= kRatesWorthDraining * std::ssize(running_)) {
      return false;
    }
    watch_afresh();
    // A short flow that began among them would magnify the error in when a long one ends.
    return running_.largest_key() < timetable_.next_begin();
  }

  void drain() {
    std::vector<Drain::Flow> flows;
    flows.reserve(running_.size());
    for (; !running_.empty(); running_.pop()) {
      const auto [rate, end] = paces_[running_.top()];
      flows.push_back({running_.top(), (end - now_) * rate, rate});
    }
    Drain drain(problem_, timetable_, std::move(flows), youngest_begin_, now_);
    while (drain.step()) {
      report(ended_ + drain.ended().size());
    }
    now_ = drain.now();
    ended_ += drain.ended().size();
    for (const FlowId flow : drain.ended()) {
      solver_.stop(flow);
    }
    for (const Drain::Flow& flow : drain.flows_left()) {
      set_pace(flow.id, flow.bytes_left);
    }
    set_rates();
    watch_afresh();
  }

  const SharingProblem& problem_;
  Timetable& timetable_;
  Progress& progress_;
  MaxMinSolver solver_;
  IdVector<FlowId, Pace> paces_;
  IndexedHeap<FlowId> running_;
  /// Times are in seconds.
  double now_ = 0;
  double youngest_begin_ = 0;
  double watched_since_ = 0;
  std::size_t ended_ = 0;
  std::int64_t rates_set_ = 0;
  std::int64_t rates_before_watch_ = 0;
};

}  // namespace

Bytes memory_to_run_flows(ProblemSize size) { return EventLoop::memory_for(size); }

void run_flows(const SharingProblem& problem, Timetable& timetable, Progress& progress,
               std::int64_t exact_rates) {
  timetable.open();
  EventLoop(problem, timetable, progress).run(exact_rates);
}

}  // namespace railfab
