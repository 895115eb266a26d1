#include "sim/flow/flow_engine.h"

#include "core/text.h"
#include "sim/flow/last_finish.h"
#include "sim/flow/stream_router.h"

namespace railfab {
namespace {

struct Solved {
  LastFinish last;
  std::vector<Seconds> stream_finish;
};

// The solver sees only the resources in use, so that its state stays small and close together.
Solved solve_event_by_event(const Scenario& scenario, const ResourceMap& resources,
                            const IdVector<ResourceId, double>& capacities,
                            const LastFinishBounds& bounds, Progress& progress) {
  SharingProblem problem;
  IdVector<ResourceId, ResourceId> renumbered(capacities.size());
  IdVector<ResourceId, ResourceId> original;
  std::int64_t demand_count = 0;
  for (const ResourceId id : capacities.ids()) {
    if (bounds.users(id) > 0) {
      renumbered[id] = problem.capacities.add(capacities[id]);
      original.add(id);
      demand_count += bounds.users(id);
    }
  }
  if (demand_count > kMostDemands) {
    throw InputError({.code = "limit",
                      .cause = "this workload crosses links " + counted(demand_count, "time") +
                               ", and the solver's limit is " + with_commas(kMostDemands),
                      .fix = "simulate fewer flows, hosts or queue pairs"});
  }

  IdVector<FlowId, FlowTask> tasks;
  IdVector<FlowId, Duration> latencies;
  StreamRouter router(scenario, resources);
  std::vector<Demand> demands;
  scenario.schedule.for_each(progress, [&](const Stream& stream) {
    demands.clear();
    for (const auto [resource, weight] : router.route(stream)) {
      demands.push_back({renumbered[resource], weight});
    }
    problem.add_flow(demands);
    tasks.add({stream.start, stream.bytes});
    latencies.add(router.latency());
  });

  const auto ends = run_flows(problem, tasks, progress);
  Solved solved;
  for (const FlowId flow : ends.ids()) {
    const Seconds finish = ends[flow] + latencies[flow];
    if (scenario.times_each_stream) {
      solved.stream_finish.push_back(finish);
    }
    if (finish > solved.last.time && !problem.demands(flow).empty()) {
      const auto busy = [&](Demand demand) { return bounds.busy(original[demand.resource]); };
      solved.last = {finish, original[std::ranges::max(problem.demands(flow), {}, busy).resource]};
    }
  }
  return solved;
}

}  // namespace

Outcome run_flow_engine(const Scenario& scenario, Progress& progress) {
  const ResourceMap resources(scenario.forwarding);
  const auto capacities = resources.capacities();
  LastFinishBounds bounds(capacities);
  StreamRouter router(scenario, resources);
  scenario.schedule.for_each(progress, [&](const Stream& stream) {
    bounds.add({stream.start, stream.bytes}, router.route(stream));
  });

  const auto known = scenario.times_each_stream ? std::nullopt : bounds.exact();
  Solved solved = known ? Solved{*known}
                        : solve_event_by_event(scenario, resources, capacities, bounds, progress);
  Bottleneck bottleneck = resources.describe(solved.last.bottleneck);
  bottleneck.transfers = bounds.users(solved.last.bottleneck);
  return {solved.last.time, std::move(solved.stream_finish), bottleneck};
}

}  // namespace railfab
