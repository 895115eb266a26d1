#include "sim/flow/event_loop.h"

#include <limits>

#include "sim/flow/max_min.h"

namespace railfab {
namespace {

// Ends that differ by no more than rounding error are one event.
constexpr double kSameTime = 1 + 1e-12;

std::vector<FlowId> latest_first(const IdVector<FlowId, FlowTask>& tasks) {
  std::vector<FlowId> flows;
  flows.reserve(tasks.size());
  for (const FlowId flow : tasks.ids()) {
    flows.push_back(flow);
  }
  std::ranges::stable_sort(flows, {}, [&](FlowId flow) { return tasks[flow].start; });
  std::ranges::reverse(flows);
  return flows;
}

}  // namespace

IdVector<FlowId, Seconds> run_flows(const SharingProblem& problem,
                                    const IdVector<FlowId, FlowTask>& tasks, Progress& progress) {
  struct Pace {
    double rate = 0;
    double end = 0;
  };
  constexpr double kNoEvent = std::numeric_limits<double>::infinity();
  MaxMinSolver solver(problem);
  IdVector<FlowId, Pace> paces(tasks.size());
  IdVector<FlowId, Seconds> ends(tasks.size());
  IndexedHeap<FlowId> running(tasks.size());
  std::vector<FlowId> waiting = latest_first(tasks);

  for (double ended = 0; !waiting.empty() || !running.empty();) {
    progress.report("simulating", ended / static_cast<double>(tasks.size()));
    const double now = std::min(waiting.empty() ? kNoEvent : tasks[waiting.back()].start.count(),
                                running.empty() ? kNoEvent : running.top_key());
    for (; !running.empty() && running.top_key() <= now * kSameTime; running.pop()) {
      ends[running.top()] = Seconds{running.top_key()};
      ++ended;
      solver.stop(running.top());
    }
    for (; !waiting.empty() && tasks[waiting.back()].start.count() <= now; waiting.pop_back()) {
      ends[waiting.back()] = Seconds{now};
      if (!problem.demands(waiting.back()).empty()) {
        solver.start(waiting.back());
      }
    }
    for (const FlowId flow : solver.solve()) {
      Pace& pace = paces[flow];
      const double left = pace.rate == 0 ? tasks[flow].bytes : (pace.end - now) * pace.rate;
      pace = {solver.rate(flow), now + left / solver.rate(flow)};
      running.set(flow, pace.end);
    }
  }
  return ends;
}

}  // namespace railfab
