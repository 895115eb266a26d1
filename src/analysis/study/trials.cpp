#include "analysis/study/trials.h"

#include <fmt/core.h>

#include <atomic>
#include <numeric>

#include "analysis/study/packet_trials.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"
#include "plan/steering/congestion.h"
#include "sim/capacity_bound.h"
#include "sim/flow/flow_engine.h"

namespace railfab {
namespace {

constexpr std::int64_t kMostConnections = 1 << 28;
// Beyond so many paths, the default sets of srv6-spray give way to the even spread that they are
// on a healthy Clos.
constexpr std::int64_t kMostSprayPathsIfHealthy = 1 << 16;
constexpr std::int64_t kMostSprayPaths = 1 << 20;
constexpr std::int64_t kMostProbedConnections = 1 << 17;
constexpr std::int64_t kMostProbedPerNic = 8;
constexpr std::size_t kMostStreamTimesKept = 1 << 23;
constexpr std::int64_t kMostDefaultTrials = 32;
// Large workloads vary less from launch to launch, and get fewer trials by default.
constexpr std::int64_t kPathsInDefaultTrials = 1 << 23;

void require_within_limits(const Schedule& schedule, const std::optional<Steering>& steering,
                           const RunOptions& options) {
  const auto most =
      std::min(options.most_connections.value_or(kMostConnections),
               steering ? kMostPlannedPaths / steering->paths_per_flow : kMostConnections);
  if (schedule.connections > most) {
    throw TooLarge(
        {.code = "limit",
         .cause = fmt::format("this workload has up to {}, and the limit is {}",
                              counted(schedule.connections, "queue pair"), with_commas(most)),
         .fix = std::string(plan_less(1))});
  }
}

std::int64_t default_trials(const Scenario& scenario) {
  const auto affordable =
      kPathsInDefaultTrials /
      std::max<std::int64_t>(scenario.schedule.connections * scenario.balancer.parts, 1);
  return scenario.times_each_stream ? 1
                                    : std::clamp<std::int64_t>(affordable, 1, kMostDefaultTrials);
}

LoadBalancing asked_of(const Network& network, const RunOptions& options) {
  return load_balancer_for(network, options.load_balancing.value_or(network.load_balancing)).value;
}

// With many queue pairs on each NIC, nic-spray reaches the split that adaptive routing has.
const LoadBalancer& model_of(const Network& network, const Schedule& schedule,
                             const RunOptions& options) {
  const LoadBalancer& balancer = load_balancer(asked_of(network, options));
  const bool is_at_its_limit =
      !options.packets && balancer.choice == LoadBalancer::Choice::probed &&
      schedule.connections > std::max<std::int64_t>(kMostProbedConnections,
                                                    kMostProbedPerNic * std::ssize(network.nics));
  return is_at_its_limit ? load_balancer(LoadBalancing::adaptive) : balancer;
}

PlannedPaths paths_for_schedule(const Forwarding& forwarding, const Schedule& schedule,
                                const Steering& steering, Progress& progress) {
  const std::vector<JobFlow> flows = flows_of(forwarding.fabric, schedule, progress);
  try {
    return steer(forwarding, flows, steering, {}, progress).paths;
  } catch (const InfeasibleError& error) {
    if (forwarding.conditions.is_healthy()) {
      throw;
    }
    // The fault has taken the last way that the policy allows.
    throw JobStops(error.diagnostic().cause, error.diagnostic().fix);
  }
}

}  // namespace

bool plans_paths(const Network& network, const RunOptions& options) {
  // An InfiniBand network that the workload does not use must not refuse --lb.
  return network.technology == Technology::ethernet &&
         load_balancer(asked_of(network, options)).wrapping == LoadBalancer::Wrapping::srv6;
}

std::optional<Steering> steering_in_use(const Cluster& cluster, const Forwarding& forwarding,
                                        std::int64_t connections, const RunOptions& options) {
  const Network& network = cluster.fabric.networks[forwarding.network];
  if (!plans_paths(network, options)) {
    return std::nullopt;
  }
  Steering steering = steering_for(cluster, forwarding.network, options.steering,
                                   asked_of(network, options) == LoadBalancing::srv6_spray);
  const PathPolicy& policy = steering.policy;
  const bool is_plain = cluster.spec.paths.spray_paths.value == 0 && policy.drained.empty() &&
                        !policy.isolates_tenants &&
                        std::ranges::all_of(policy.reserved, std::ranges::empty);
  const auto most = forwarding.conditions.is_healthy() ? kMostSprayPathsIfHealthy : kMostSprayPaths;
  if (steering.sprays() && is_plain && connections * steering.paths_per_flow > most) {
    return std::nullopt;
  }
  return steering;
}

const Outcome& Trials::median() const {
  std::vector<std::size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t trial) { return outcomes[trial].finish; });
  return outcomes[order[(order.size() - 1) / 2]];
}

Launches::Launches(const Cluster& cluster, const Forwarding& forwarding, const Schedule& schedule,
                   const RunOptions& options, bool times_each_stream, Progress& progress)
    : balancer_(model_of(cluster.fabric.networks[forwarding.network], schedule, options)),
      first_{.forwarding = forwarding,
             .addresses = cluster.addresses,
             .schedule = schedule,
             .balancer = balancer_,
             .paths = options.paths ? options.paths : &paths_,
             .times_each_stream = times_each_stream,
             .adds_path_latency = options.adds_path_latency,
             .back_off = &back_off_,
             .memory = options.memory},
      seed_(options.seed) {
  const auto steering =
      steering_in_use(cluster, forwarding, options.paths ? 0 : schedule.connections, options);
  require_within_limits(schedule, steering, options);
  if (steering) {
    balancer_.choice = LoadBalancer::Choice::planned;
    if (steering->headend == Headend::none) {
      balancer_.wrapping = LoadBalancer::Wrapping::none;
    } else if (steering->headend == Headend::leaf) {
      balancer_.wrapping = LoadBalancer::Wrapping::srv6_at_leaf;
    }
    first_.paths_per_connection = steering->paths_per_flow;
    first_.sprays_over_paths = steering->sprays();
  }
  if (steering && options.paths == nullptr) {
    require_room_for_paths(schedule.connections, steering->paths_per_flow, options.memory);
    paths_ = paths_for_schedule(forwarding, schedule, *steering, progress);
  }
  using Sight = LoadBalancer::Sight;
  if (!options.packets && first_.balancer.sight >= Sight::own_queues) {
    back_off_ = back_off_from_congestion(forwarding, schedule,
                                         first_.balancer.sight == Sight::all_queues, progress);
  }
}

Scenario Launches::scenario(std::size_t trial) const {
  Scenario scenario = first_;
  scenario.launch = draw(seed_, trial);
  return scenario;
}

Trials run_trials(const Cluster& cluster, const Forwarding& forwarding, const Schedule& schedule,
                  const RunOptions& options, bool times_each_stream, Progress& progress) {
  const Launches launches(cluster, forwarding, schedule, options, times_each_stream, progress);
  Scenario first = launches.scenario(0);
  Trials trials{.load_balancing = asked_of(cluster.fabric.networks[forwarding.network], options),
                .is_deterministic = !first.balancer.is_random() &&
                                    (first.paths_per_connection == 1 || first.sprays_over_paths)};
  if (options.packets) {
    return {
        .load_balancing = trials.load_balancing,
        .least_time = least_time(forwarding, schedule, progress),
        .outcomes = run_packet_trials(cluster, launches, trials.load_balancing, options, progress)};
  }
  const std::size_t count =
      trials.is_deterministic ? 1 : options.trials.value_or(default_trials(first));
  const std::size_t timed_streams =
      times_each_stream ? std::min(count * schedule.streams, kMostStreamTimesKept) : 0;
  first.memory = options.memory.after(total_of({memory_for_least_time(cluster.fabric, schedule),
                                                room_for<Seconds, Seconds>(timed_streams)}),
                                      kSimulateLess);
  first.memory.require(room_for<Outcome, std::uint64_t>(count), "ask for fewer --trials");
  trials.outcomes.resize(count);
  std::vector<std::uint64_t> draws(count);
  for (std::size_t trial = 0; trial < count; ++trial) {
    draws[trial] = launches.scenario(trial).launch;
  }

  std::atomic<int> finished = 0;
  const auto take = [&](std::size_t trial, Outcome outcome) {
    trials.outcomes[trial] =
        trial * schedule.streams < kMostStreamTimesKept
            ? std::move(outcome)
            : Outcome{.finish = outcome.finish, .bottleneck = outcome.bottleneck};
    progress.report("simulating", ++finished / static_cast<double>(count));
  };
  CancelOnly quiet(progress);
  parallel_for(2, options.memory.threads_for(options.threads), [&](std::size_t task) {
    if (task == 0) {
      run_flow_engine(first, draws, options.threads, count == 1 ? progress : quiet, take);
    } else {
      trials.least_time = least_time(forwarding, schedule, progress);
    }
  });
  return trials;
}

Spread spread_of(std::vector<Seconds> times) {
  std::ranges::sort(times);
  const auto count = static_cast<double>(times.size());
  // The nearest rank, so that each percentile is a time that a trial took.
  const auto percentile = [&](int per_mille) {
    return times[divide_up<std::size_t>(per_mille * times.size(), 1000) - 1];
  };
  return {std::accumulate(times.begin(), times.end(), Seconds{}) / count,
          percentile(50),
          percentile(500),
          percentile(950),
          percentile(990),
          percentile(999)};
}

}  // namespace railfab
