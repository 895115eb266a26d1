#include "sim/flow/event_by_event.h"

#include "core/text.h"
#include "sim/flow/event_loop.h"
#include "sim/flow/stream_router.h"

namespace railfab {
namespace {

constexpr std::int64_t kEntriesBetweenMemoryChecks = 1 << 14;

// The solver sees only the resources in use, so that its state stays small and close together.
// A stream's own top rate is one more resource, which no other stream uses.
// Once memory is short, streams are only counted, so that the refusal can name the whole need.
class StoredLaunch {
 public:
  StoredLaunch(const Scenario& scenario, const IdVector<ResourceId, double>& capacities)
      : memory_(scenario.memory.after(StreamRouter::memory_for(scenario), kSimulateLess)),
        capacities_(capacities),
        renumbered_(capacities.size(), kNoId<ResourceId>),
        size_{.flows = static_cast<std::int64_t>(scenario.schedule.streams)},
        has_room_(memory_.has_room_for(memory_needed())) {
    if (has_room_) {
      problem_.reserve(size_.flows, 0);
      timetable_.reserve(size_.flows);
    }
  }

  // A resource that a stream uses many times becomes one demand.
  void add(const Stream& stream, std::span<const Demand> demands, Seconds latency) {
    for (const auto [resource, weight] : demands) {
      if (renumbered_[resource] == kNoId<ResourceId>) {
        renumbered_[resource] = add_resource(resource, capacities_[resource]);
        ++size_.resources;
      }
      Use& use = uses_[renumbered_[resource]];
      use.stream_weight += weight;
      use.bytes += weight * stream.bytes;
      ++use.transfers;
    }
    merged_.clear();
    double alone = std::numeric_limits<double>::infinity();
    for (const Demand& demand : demands) {
      const ResourceId id = renumbered_[demand.resource];
      if (const double weight = std::exchange(uses_[id].stream_weight, 0); weight > 0) {
        merged_.push_back({id, static_cast<float>(weight)});
        alone = std::min(alone, problem_.capacities[id] / weight);
      }
    }
    const bool has_own_rate = stream.most_rate < alone;
    count(stream, has_own_rate);
    if (!has_room_) {
      return;
    }
    if (has_own_rate) {
      merged_.push_back({add_resource(kOwnRate, stream.most_rate), 1});
      uses_[merged_.back().resource].bytes = stream.bytes;
    }
    problem_.add_flow(merged_);
    timetable_.add({stream.start, stream.bytes, stream.delay, latency}, stream.after);
  }

  Outcome run(const ResourceMap& resources, bool times_each_stream, Progress& progress) {
    memory_.require(memory_needed(), kSimulateLess);
    run_flows(problem_, timetable_, progress);
    Outcome outcome;
    outcome.stream_begin.reserve(times_each_stream ? size_.flows : 0);
    outcome.stream_finish.reserve(outcome.stream_begin.capacity());
    std::optional<FlowId> last_to_move;
    for (const FlowId flow : problem_.flows()) {
      const Seconds finish = timetable_.finish(flow);
      outcome.finish = std::max(outcome.finish, finish);
      if (times_each_stream) {
        outcome.stream_begin.push_back(timetable_.begin(flow));
        outcome.stream_finish.push_back(finish);
      }
      if (!problem_.demands(flow).empty() &&
          (!last_to_move || finish > timetable_.finish(*last_to_move))) {
        last_to_move = flow;
      }
    }
    const Use limit = last_to_move ? busiest(*last_to_move) : Use{kOwnRate};
    outcome.bottleneck = resources.describe(limit.resource);
    outcome.bottleneck.transfers = limit.transfers;
    return outcome;
  }

 private:
  struct Use {
    /// As the ResourceMap numbers it.
    ResourceId resource{};
    std::int64_t transfers = 0;
    double bytes = 0;
    /// 0 between streams.
    double stream_weight = 0;
  };

  Bytes memory_needed() const {
    return total_of({room_for<ResourceId>(capacities_.size()), room_for<std::uint32_t>(size_.flows),
                     room_to_grow<Demand>(size_.demands),
                     room_to_grow<Use, double>(size_.resources),
                     Timetable::memory_for(size_.flows, waits_), memory_to_run_flows(size_)});
  }

  void count(const Stream& stream, bool has_own_rate) {
    size_.resources += has_own_rate ? 1 : 0;
    size_.demands += std::ssize(merged_) + (has_own_rate ? 1 : 0);
    waits_ += std::ssize(stream.after);
    if (size_.demands + waits_ < next_check_) {
      return;
    }
    next_check_ = std::min(size_.demands + waits_ + kEntriesBetweenMemoryChecks, kMostDemands);
    has_room_ = has_room_ && memory_.has_room_for(memory_needed());
    if (size_.demands > kMostDemands) {
      throw InputError({.code = "limit",
                        .cause = "this workload crosses links over " + with_commas(kMostDemands) +
                                 " times, which is the solver's limit",
                        .fix = std::string(kSimulateLess)});
    }
  }

  ResourceId add_resource(ResourceId original, double capacity) {
    uses_.add({original});
    return problem_.capacities.add(capacity);
  }

  const Use& busiest(FlowId flow) const {
    const auto busy = [&](Demand demand) {
      return uses_[demand.resource].bytes / problem_.capacities[demand.resource];
    };
    return uses_[std::ranges::max(problem_.demands(flow), {}, busy).resource];
  }

  const MemoryBudget memory_;
  const IdVector<ResourceId, double>& capacities_;
  IdVector<ResourceId, ResourceId> renumbered_;
  IdVector<ResourceId, Use> uses_;
  SharingProblem problem_;
  Timetable timetable_;
  std::vector<Demand> merged_;
  ProblemSize size_;
  std::int64_t waits_ = 0;
  std::int64_t next_check_ = 0;
  bool has_room_;
};

}  // namespace

Outcome run_event_by_event(const Scenario& scenario, const ResourceMap& resources,
                           const IdVector<ResourceId, double>& capacities, Progress& progress) {
  StoredLaunch launch(scenario, capacities);
  StreamRouter router(scenario, resources);
  scenario.schedule.for_each(progress, [&](const Stream& stream) {
    const auto demands = router.route(stream);
    launch.add(stream, demands, router.latency());
  });
  return launch.run(resources, scenario.times_each_stream, progress);
}

}  // namespace railfab
