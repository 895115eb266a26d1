#include "sim/flow/flow_engine.h"

#include "sim/flow/event_by_event.h"
#include "sim/flow/last_finish.h"
#include "sim/flow/stream_router.h"

namespace railfab {
namespace {

// 100 MB. A larger schedule is read again for each launch.
constexpr std::int64_t kMostConnectionsKept = 1 << 22;

Scenario relaunched(Scenario scenario, std::uint64_t launch) {
  scenario.launch = launch;
  return scenario;
}

// Streams collide between leaves only with those of their own wave. Where none collide, the order
// changes nothing, and all are one wave.
std::size_t wave_size_of(const Scenario& scenario) {
  const Schedule& schedule = scenario.schedule;
  return scenario.balancer.can_collide() && schedule.wave_size > 0 ? schedule.wave_size
                                                                   : schedule.streams;
}

// Launches differ only between leaves. One pass over the schedule finds all the rest.
class FlowEngine {
 public:
  FlowEngine(const Scenario& scenario, bool has_more_launches, Progress& progress)
      : scenario_(scenario),
        resources_(scenario.forwarding),
        capacities_(resources_.capacities()),
        wave_size_(wave_size_of(scenario)),
        needs_events_(scenario.times_each_stream) {
    if (!needs_events_) {
      find_bounds(has_more_launches, progress);
    }
    memory_left_ = scenario.memory.as_of_now();
  }

  const MemoryBudget& memory_left() const { return memory_left_; }

  // `scratch` is kept from one call to the next, so that its memory is set up once.
  Outcome run(std::uint64_t launch, const MemoryBudget& memory,
              std::optional<ResourceTotals>& scratch, Progress& progress) const {
    Scenario scenario = relaunched(scenario_, launch);
    scenario.memory = memory;
    if (!needs_events_) {
      const LastFinish last = wave_after_wave(
          launch == scenario_.launch ? between_leaves_
                                     : bounds_between_leaves(scenario, scratch, progress));
      if (last.is_exact()) {
        Outcome outcome{.finish = last.earliest,
                        .bottleneck = resources_.describe(last.bottleneck)};
        outcome.bottleneck.transfers = last.transfers;
        return outcome;
      }
    }
    scratch.reset();
    return run_event_by_event(scenario, resources_, capacities_, progress);
  }

 private:
  /// Between leaves, for each wave.
  using Waves = std::vector<LastFinish>;

  static void add_crossings(StreamRouter& router, std::span<const LeafCrossing> crossings,
                            ResourceTotals& totals) {
    for (const LeafCrossing& crossing : crossings) {
      totals.add(crossing.stream_bytes, router.route_between_leaves(crossing));
    }
  }

  static void end_wave(ResourceTotals& totals, Waves& waves) {
    waves.push_back(totals.last_finish());
    totals.clear();
  }

  // Calls `visit(stream, demands at its ends, its wave)`.
  template <class Visit>
  Waves read_schedule(StreamRouter& router, ResourceTotals& totals, Progress& progress,
                      Visit visit) const {
    Waves waves;
    std::size_t read = 0;
    scenario_.schedule.for_each(progress, [&](const Stream& stream) {
      visit(stream, router.route_ends(stream), waves.size());
      add_crossings(router, router.crossings(), totals);
      if (++read == std::min((waves.size() + 1) * wave_size_, scenario_.schedule.streams)) {
        end_wave(totals, waves);
      }
    });
    return waves;
  }

  void find_bounds(bool has_more_launches, Progress& progress) {
    const std::int64_t connections = scenario_.schedule.connections;
    const MemoryBudget beside_totals =
        scenario_.memory.after(total_of({StreamRouter::memory_for(scenario_),
                                         ResourceTotals::memory_for(capacities_.size()),
                                         ResourceTotals::memory_for(resources_.in_fabric())}),
                               kSimulateLess);
    // Keeping them only saves time, so they may take no more than a quarter of what is left.
    const bool keeps_crossings =
        has_more_launches && connections <= kMostConnectionsKept &&
        beside_totals.has_room_for(room_to_grow<LeafCrossing>(4 * connections));
    StreamRouter router(scenario_, resources_);
    ResourceTotals at_ends(capacities_, capacities_.size());
    ResourceTotals between_leaves(capacities_, resources_.in_fabric());
    Seconds longest_alone{};
    const auto visit = [&](const Stream& stream, std::span<const Demand> demands,
                           std::size_t wave) {
      needs_events_ =
          needs_events_ || stream.start + stream.delay > Seconds{} || !stream.after.empty();
      longest_alone = std::max(longest_alone, Seconds{stream.bytes / stream.most_rate});
      at_ends.add(stream.bytes, demands);
      if (keeps_crossings) {
        crossings_.resize(wave + 1);
        std::ranges::copy(router.crossings(), std::back_inserter(crossings_.back()));
      }
    };
    between_leaves_ = read_schedule(router, between_leaves, progress, visit);
    at_ends_ = at_ends.last_finish();
    at_ends_.include({longest_alone, longest_alone, kOwnRate});
  }

  Waves bounds_between_leaves(const Scenario& scenario, std::optional<ResourceTotals>& totals,
                              Progress& progress) const {
    if (!totals) {
      scenario.memory.require(total_of({StreamRouter::memory_for(scenario),
                                        ResourceTotals::memory_for(resources_.in_fabric())}),
                              kSimulateLess);
      totals.emplace(capacities_, resources_.in_fabric());
    }
    StreamRouter router(scenario, resources_);
    if (crossings_.empty()) {
      return read_schedule(router, *totals, progress, [](auto&&... /*ends*/) {});
    }
    Waves waves;
    for (const auto& wave : crossings_) {
      progress.check();
      add_crossings(router, wave, *totals);
      end_wave(*totals, waves);
    }
    return waves;
  }

  // A wave takes its share of the time at the ends, or longer. The one that loses most is named.
  LastFinish wave_after_wave(const Waves& waves) const {
    const std::size_t streams = scenario_.schedule.streams;
    LastFinish all;
    Seconds most_lost{-1};
    for (std::size_t i = 0; i < waves.size(); ++i) {
      const double share = static_cast<double>(std::min(wave_size_, streams - i * wave_size_)) /
                           static_cast<double>(streams);
      LastFinish wave{at_ends_.earliest * share, at_ends_.latest * share, at_ends_.bottleneck,
                      at_ends_.transfers};
      wave.include(waves[i]);
      if (const Seconds lost = wave.earliest - at_ends_.earliest * share; lost > most_lost) {
        most_lost = lost;
        all.bottleneck = wave.bottleneck;
        all.transfers = wave.transfers;
      }
      all.earliest += wave.earliest;
      all.latest += wave.latest;
    }
    return all;
  }

  const Scenario scenario_;
  const ResourceMap resources_;
  const IdVector<ResourceId, double> capacities_;
  const std::size_t wave_size_;
  bool needs_events_;
  /// By wave; empty if they are not kept.
  std::vector<std::vector<LeafCrossing>> crossings_;
  LastFinish at_ends_;
  /// In the scenario's own launch.
  Waves between_leaves_;
  MemoryBudget memory_left_;
};

}  // namespace

Outcome run_flow_engine(const Scenario& scenario, Progress& progress) {
  std::optional<ResourceTotals> scratch;
  const FlowEngine engine(scenario, false, progress);
  return engine.run(scenario.launch, engine.memory_left(), scratch, progress);
}

void run_flow_engine(const Scenario& scenario, std::span<const std::uint64_t> launches, int threads,
                     Progress& progress, const std::function<void(std::size_t, Outcome)>& take) {
  const FlowEngine engine(relaunched(scenario, launches.front()), launches.size() > 1, progress);
  const auto workers = std::min<std::size_t>(scenario.memory.threads_for(threads), launches.size());
  // A worker that found no room beside the others goes on later, where it stopped.
  std::vector<std::size_t> done(workers);
  parallel_within(
      engine.memory_left(), workers, threads, [&](std::size_t worker, const MemoryBudget& share) {
        std::optional<ResourceTotals> scratch;
        for (auto i = worker + done[worker] * workers; i < launches.size(); i += workers) {
          take(i, engine.run(launches[i], share, scratch, progress));
          ++done[worker];
        }
      });
}

}  // namespace railfab
