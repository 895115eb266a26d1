#include "series/traffic.h"

#include <set>

#include "analysis/study/link_loads.h"
#include "analysis/study/trials.h"

namespace railfab::series {
namespace {

// What a GPU sends in a step. Only ratios show in the series.
constexpr double kStepBytes = 4e9;
// An alltoall's connections grow with the square.
constexpr std::size_t kMostAlltoallServers = 16;

struct Model {
  bool is_alltoall = false;
  int queue_pairs = 1;
  /// Compute's time, over that of the exchange at the NICs' full speed.
  double compute = 1;
  Time checkpoint_period = 0;
  Time checkpoint_stall = 0;
};

Model model_of(const Story& story, const Run& run) {
  Dice dice = story.dice("model", hash_name(run.name));
  return {.is_alltoall = dice.one_in(3) && run.servers.size() <= kMostAlltoallServers,
          .queue_pairs = dice.pick({2, 2, 4}),
          .compute = dice.real(0.6, 2.5),
          .checkpoint_period = dice.between(900, 3600),
          .checkpoint_stall = dice.between(20, 80)};
}

// Each rail has a ring, or with PXN an alltoall, of its own.
void fill_exchange(const Story& story, const Forwarding& forwarding, const Run& run,
                   Stream& stream) {
  const Model model = model_of(story, run);
  const std::size_t count = run.servers.size();
  const std::size_t peers = model.is_alltoall ? count - 1 : 1;
  stream.bytes = kStepBytes;
  for (std::size_t place = 0; place < count; ++place) {
    const auto from = story.fabric.nics_of(run.servers[place], kBackend);
    for (std::size_t hop = 1; hop <= peers; ++hop) {
      const auto to = story.fabric.nics_of(run.servers[(place + hop) % count], kBackend);
      for (std::size_t rail = 0; rail < from.size(); ++rail) {
        for (int pair = 0; pair < model.queue_pairs; ++pair) {
          connect(forwarding, from[rail], to[rail], pair, stream,
                  1.0 / static_cast<double>(peers) / model.queue_pairs);
        }
      }
    }
  }
}

Schedule schedule_of(const Story& story, const Forwarding& forwarding,
                     const std::vector<std::size_t>& runs) {
  return {.streams = runs.size(),
          .connections = story.fabric.gpu_count() * std::int64_t{4 * kMostAlltoallServers},
          .fill = [&story, &forwarding, runs](std::size_t index, Stream& stream) {
            fill_exchange(story, forwarding, story.runs[runs[index]], stream);
          }};
}

std::vector<std::pair<ArcId, double>> bytes_of_step(const Story& story,
                                                    const Forwarding& forwarding,
                                                    const RunOptions& options, std::size_t run) {
  Progress progress;
  const Schedule schedule = schedule_of(story, forwarding, {run});
  const Launches launches(story.cluster, forwarding, schedule, options, true, progress);
  const LinkLoads loads =
      load_links(launches.scenario(0), ResourceMap(forwarding), 1, Seconds{1}, progress);
  std::vector<std::pair<ArcId, double>> bytes;
  for (const ArcId arc : loads.ids()) {
    if (loads[arc].bytes > 0) {
      bytes.emplace_back(arc, loads[arc].bytes);
    }
  }
  return bytes;
}

// Every rank waits for the slowest GPU. Rings cross NVLink between their NICs.
double seconds_of_step(const Story& story, const Run& run, Time time, double exchange) {
  double compute = model_of(story, run).compute * kStepBytes /
                   story.fabric.networks[kBackend].nic_speed.bytes_per_second();
  const Fault& fault = story.fault;
  if (time >= fault.onset && fault.gpu != kNoId<GpuId> &&
      std::ranges::binary_search(run.servers, story.fabric.server_of(fault.gpu))) {
    (fault.kind == FaultKind::nvlink_errors ? exchange : compute) /= fault.share;
  }
  return compute + exchange;
}

// The seconds of work from its start, which stalls like a checkpoint.
double worked_by(const Model& model, const Run& run, Time time) {
  const Time age = time - run.start;
  const Time stalled = age / model.checkpoint_period * model.checkpoint_stall +
                       std::min(age % model.checkpoint_period, model.checkpoint_stall);
  return static_cast<double>(age - stalled);
}

void add_stretch(const Story& story, const Pace& pace, Time from, Time to, Traffic& traffic) {
  constexpr double kJitter = 0.03;
  const CaseOptions& options = story.options;
  const Run& run = story.runs[pace.run];
  const Model model = model_of(story, run);
  for (auto sample = static_cast<std::size_t>((from - options.start) / options.step + 1);
       sample < options.samples() && options.time_of(sample - 1) < to; ++sample) {
    const double worked = worked_by(model, run, std::min(to, options.time_of(sample))) -
                          worked_by(model, run, std::max(from, options.time_of(sample - 1)));
    const double jitter = 1 + kJitter * (2 * fraction(draw(story.seed, pace.run, sample)) - 1);
    for (const auto& [arc, bytes] : pace.bytes) {
      traffic.sent[arc][sample] += worked * jitter * pace.steps_per_second * bytes;
    }
    for (const DeviceId server : run.servers) {
      traffic.busy[server][sample] += worked / static_cast<double>(options.step);
    }
  }
}

}  // namespace

std::vector<Pace> paces_at(const Story& story, Time time) {
  RunOptions options{.seed = story.seed, .trials = 1, .threads = 1};
  if (time >= story.fault.onset) {
    for (const ArcId port : story.fault.ports) {
      options.conditions.slow(link_of(port), story.fault.share);
    }
  }
  std::vector<Pace> paces;
  std::vector<std::size_t> networked;
  for (std::size_t run = 0; run < story.runs.size(); ++run) {
    const bool is_on = story.runs[run].runs_at(time);
    if (is_on && story.runs[run].servers.size() > 1) {
      networked.push_back(run);
    } else if (is_on) {
      paces.push_back({run, 1});
    }
  }
  if (networked.empty()) {
    return paces;
  }
  Progress progress;
  const Forwarding forwarding(story.fabric, kBackend, options.conditions);
  const Trials trials =
      run_trials(story.cluster, forwarding, schedule_of(story, forwarding, networked), options,
                 true, progress);
  for (std::size_t place = 0; place < networked.size(); ++place) {
    const std::size_t run = networked[place];
    const double exchange = trials.outcomes.front().stream_finish[place].count();
    paces.push_back({run, 1 / seconds_of_step(story, story.runs[run], time, exchange),
                     bytes_of_step(story, forwarding, options, run)});
  }
  return paces;
}

const Pace& pace_of(const std::vector<Pace>& paces, std::size_t run) {
  return *std::ranges::find(paces, run, &Pace::run);
}

Traffic simulate_traffic(const Story& story) {
  const CaseOptions& options = story.options;
  const std::vector<double> zeros(options.samples());
  Traffic traffic{IdVector<ArcId, std::vector<double>>(2 * story.fabric.links.size(), zeros),
                  IdVector<DeviceId, std::vector<double>>(story.fabric.servers.count, zeros)};
  const Time last = options.time_of(options.samples() - 1);
  std::set<Time> events{options.start, last, std::min(story.fault.onset, last)};
  for (const Run& run : story.runs) {
    events.insert(
        {std::clamp(run.start, options.start, last), std::clamp(run.end, options.start, last)});
  }
  for (auto from = events.begin(); *from != last; ++from) {
    for (const Pace& pace : paces_at(story, *from)) {
      add_stretch(story, pace, *from, *std::next(from), traffic);
    }
  }
  for (std::vector<double>& busy : traffic.busy) {
    busy[0] = busy[1];
  }
  return traffic;
}

}  // namespace railfab::series
