#include "analysis/study/tuning.h"

#include <cmath>

#include "analysis/study/explanation.h"
#include "core/random.h"

namespace railfab {
namespace {

// Less is within what another seed would change.
constexpr double kLeastTuningGain = 0.005;
constexpr int kUsualTuningTrials = 2;

struct TuningPoint {
  EcnCurve curve;
  Dcqcn dcqcn;

  bool operator==(const TuningPoint&) const = default;
};

// In whole steps, and within what the spec and the NIC's fields take.
std::int64_t times(std::int64_t value, double factor, std::int64_t step, std::int64_t most_steps) {
  return step * std::clamp<std::int64_t>(
                    std::llround(static_cast<double>(value) * factor / static_cast<double>(step)),
                    1, most_steps);
}
void scale_size(Bytes& size, double factor) {
  size.count = times(size.count, factor, 1024, 1 << 20);
}
void scale_time(std::chrono::microseconds& time, double factor) {
  time = std::chrono::microseconds{times(time.count(), factor, 1, 4095)};
}
void scale_rate(BitRate& rate, double factor) {
  rate.bits_per_second = times(rate.bits_per_second, factor, 1'000'000, 10'000);
}

// A workload alone often ends soonest with no congestion control at all, at its neighbours' cost.
bool does_more_harm(const PortCounters& after, const PortCounters& before) {
  return after.paused > before.paused || after.drops + after.trims > before.drops + before.trims;
}

struct Knob {
  bool is_dcqcn;
  void (*turn)(TuningPoint& point, double factor);
};

constexpr auto kKnobs = std::to_array<Knob>({
    {false,
     [](TuningPoint& at, double factor) {
       scale_size(at.curve.kmin, factor);
       scale_size(at.curve.kmax, factor);
     }},
    {true, [](TuningPoint& at, double factor) { scale_time(at.dcqcn.increase_period, factor); }},
    {true, [](TuningPoint& at, double factor) { scale_time(at.dcqcn.decrease_period, factor); }},
    {false,
     [](TuningPoint& at, double factor) {
       at.curve.pmax =
           static_cast<double>(times(std::lround(100 * at.curve.pmax), factor, 1, 100)) / 100;
     }},
    {true,
     [](TuningPoint& at, double factor) {
       scale_rate(at.dcqcn.additive_increase, factor * factor);
       scale_rate(at.dcqcn.hyper_increase, factor * factor);
     }},
    {false, [](TuningPoint& at, double factor) { scale_size(at.curve.kmin, factor); }},
    {true,
     [](TuningPoint& at, double factor) {
       constexpr int kDeepestCutPercent = 50;
       at.dcqcn.min_decrease_percent =
           100 - static_cast<int>(
                     times(100 - at.dcqcn.min_decrease_percent, factor, 1, kDeepestCutPercent));
     }},
});

// A compass search (Kolda, Lewis and Torczon, 2003): it turns one knob at a time, for as long as
// that gains, and takes finer steps once no knob does.
class Tuner {
 public:
  Tuner(const Cluster& cluster, const Simulation& simulation, Tuning& tuning, Warnings& warnings,
        Progress& progress)
      : cluster_(cluster),
        simulation_(simulation),
        tuning_(tuning),
        progress_(progress),
        network_(simulation.flows != nullptr ? network_of(cluster.fabric, simulation.flows->front())
                                             : kBackend),
        plant_(plan_plant(cluster.spec, cluster.fabric, warnings)) {
    const Network& network = cluster.fabric.networks[network_];
    tuning.speed = cluster.fabric.links[cluster.fabric.nics[network.nics.first].links.first].speed;
    tuning.old_curve = QosPlan(cluster.spec, cluster.fabric, plant_).ecn(tuning.speed);
    for (const LinkId link : network.links) {
      speeds_.insert(cluster.fabric.links[link].speed);
    }
    const Prediction first =
        predict(cluster.spec.qos, simulation.options.seed, simulation.options.threads,
                simulation.options.memory, warnings);
    transport_ = first.results.back().packets->transport;
    tuning.congestion_control = first.results.back().packets->congestion_control;
    tuning.least_time = first.results.back().least_time;
    require_something_to_tune();
    best_ = {tuning.old_curve, cluster.spec.qos.dcqcn};
    tried_.push_back(best_);
    tuning.before = tuning.after = score(cluster.spec.qos, simulation.options.seed);
  }

  void search(int most_tries) {
    most_tries_ = most_tries;
    for (const double step : {4.0, 2.0}) {
      for (bool has_gained = true; std::exchange(has_gained, false);) {
        for (const Knob& knob : kKnobs) {
          if (!knob.is_dcqcn || tuning_.congestion_control == CongestionControl::dcqcn) {
            has_gained = keep_turning(knob, step) || keep_turning(knob, 1 / step) || has_gained;
          }
        }
      }
    }
  }

  // On launches that the search has not seen, since it picks luck along with merit.
  void confirm() {
    if (!tuning_.policy) {
      return;
    }
    const std::uint64_t seed = draw(simulation_.options.seed, tuning_.trials);
    const PolicyScore before = score(cluster_.spec.qos, seed);
    tuning_.after = score(*tuning_.policy, seed);
    tuning_.before = before;
    if (tuning_.gain() < kLeastTuningGain) {
      tuning_.policy.reset();
      tuning_.after = before;
    }
  }

 private:
  void require_something_to_tune() const {
    const bool hears_marks = tuning_.congestion_control == CongestionControl::dcqcn ||
                             tuning_.congestion_control == CongestionControl::nscc;
    if (transport_ == Transport::ib || !hears_marks) {
      throw InfeasibleError(
          {.cause = transport_ == Transport::ib
                        ? "InfiniBand has no ECN or DCQCN to tune"
                        : "this congestion control does not heed ECN, so there is nothing to tune",
           .fix = "tune an Ethernet network, with --cc dcqcn or nscc"});
    }
  }

  QosSpec policy_at(const TuningPoint& point) const {
    QosSpec policy = cluster_.spec.qos;
    policy.dcqcn = point.dcqcn;
    if (point.curve == tuning_.old_curve) {
      return policy;
    }
    // Other networks' speeds keep the curves that they have.
    std::erase_if(policy.ecn, [&](const EcnSpec& given) {
      return given.speed && speeds_.contains(*given.speed);
    });
    for (const BitRate speed : speeds_) {
      EcnCurve& curve =
          policy.ecn.emplace_back(EcnSpec{.speed = speed, .curve = point.curve}).curve;
      scale_size(curve.kmin, speed / tuning_.speed);
      scale_size(curve.kmax, speed / tuning_.speed);
    }
    return policy;
  }

  Prediction predict(const QosSpec& policy, std::uint64_t seed, int threads,
                     const MemoryBudget& memory, Warnings& warnings) const {
    Simulation own = simulation_;
    auto run = std::make_shared<PacketRun>(*own.options.packets);
    run->policy = policy;
    own.options.packets = std::move(run);
    own.options.seed = seed;
    own.options.trials = 1;
    own.options.threads = threads;
    own.options.memory = memory;
    CancelOnly quiet(progress_);
    return predict_simulation(cluster_, own, warnings, quiet);
  }

  PolicyScore score(const QosSpec& policy, std::uint64_t seed) const {
    std::vector<Prediction> launches(tuning_.trials);
    const int threads = simulation_.options.threads;
    parallel_within(simulation_.options.memory, launches.size(), threads,
                    [&](std::size_t trial, const MemoryBudget& share) {
                      Warnings said_before;
                      launches[trial] =
                          predict(policy, seed + trial, launches.size() == 1 ? threads : 1, share,
                                  said_before);
                    });
    PolicyScore sum;
    for (const Prediction& launch : launches) {
      sum.time += (tuning_.goal == TuningGoal::mean ? flow_time_spread(launch.flows)
                                                    : launch.results.back().time)
                      .mean /
                  tuning_.trials;
      sum.counters.include(launch.results.back().packets->totals);
    }
    return sum;
  }

  bool keep_turning(const Knob& knob, double factor) {
    bool has_gained = false;
    for (TuningPoint point = best_; knob.turn(point, factor), is_better(point);) {
      has_gained = true;
    }
    return has_gained;
  }

  bool is_better(const TuningPoint& point) {
    if (tuning_.tried >= most_tries_ || point.curve.kmin > point.curve.kmax ||
        std::ranges::count(tried_, point) > 0) {
      return false;
    }
    tried_.push_back(point);
    const QosSpec policy = policy_at(point);
    try {
      QosPlan(cluster_.spec, cluster_.fabric, plant_, policy, transport_).check();
      progress_.report("tuning", static_cast<double>(++tuning_.tried) / most_tries_);
      const PolicyScore found = score(policy, simulation_.options.seed);
      if (found.time > tuning_.after.time * (1 - kLeastTuningGain) ||
          does_more_harm(found.counters, tuning_.before.counters)) {
        return false;
      }
      best_ = point;
      tuning_.policy = policy;
      tuning_.after = found;
      return true;
    } catch (const InfeasibleError&) {
      return false;
    }
  }

  const Cluster& cluster_;
  const Simulation& simulation_;
  Tuning& tuning_;
  Progress& progress_;
  const NetworkId network_;
  const Plant plant_;
  std::set<BitRate> speeds_;
  Transport transport_{};
  int most_tries_ = 0;
  TuningPoint best_;
  std::vector<TuningPoint> tried_;
};

}  // namespace

Tuning tune(const Cluster& cluster, const Simulation& simulation, TuningGoal goal, int most_tries,
            Warnings& warnings, Progress& progress) {
  Tuning tuning{.goal = goal,
                .trials = simulation.options.trials.value_or(kUsualTuningTrials),
                .old_policy = cluster.spec.qos};
  Tuner tuner(cluster, simulation, tuning, warnings, progress);
  try {
    tuner.search(most_tries);
    tuner.confirm();
  } catch (const Interrupted&) {
    tuning.was_interrupted = true;
  }
  return tuning;
}

}  // namespace railfab
