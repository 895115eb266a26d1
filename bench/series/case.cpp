#include "series/case.h"

#include <fmt/chrono.h>

#include <set>

#include "core/host_list_writer.h"
#include "model/fabric/naming.h"
#include "plan/workload/schedule.h"
#include "series/scrapes.h"

namespace railfab::series {
namespace {

// Most draws of a placement or a neighbour cost the job nothing.
constexpr int kMostAttempts = 2000;

std::string sacct_time(Time time) { return fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(time)); }

std::string sacct_elapsed(Time seconds) {
  const std::string days = seconds < 86'400 ? "" : fmt::format("{}-", seconds / 86'400);
  return fmt::format("{}{:02}:{:02}:{:02}", days, seconds / 3600 % 24, seconds / 60 % 60,
                     seconds % 60);
}

// Without -X, each job is followed by its steps.
std::string sacct_of(const Story& story) {
  const Time now = story.options.start + story.options.span;
  const bool has_steps = story.dice("sacct").one_in(2);
  std::vector<Run> runs = story.runs;
  std::ranges::stable_sort(runs, {}, &Run::start);
  std::string text = "JobID|JobName|Start|End|Elapsed|State|NodeList\n";
  int id = 41'000;
  for (const Run& run : runs) {
    const bool is_on = run.end > now;
    const std::vector<std::string> nodes = story.names_of(run.servers);
    const std::string times = fmt::format(
        "{}|{}|{}|{}", sacct_time(run.start), is_on ? "Unknown" : sacct_time(run.end),
        sacct_elapsed(std::min(run.end, now) - run.start), is_on ? "RUNNING" : run.state);
    text += fmt::format("{}|{}|{}|{}\n", ++id, run.name, times, compact_host_list(nodes));
    if (has_steps) {
      text += fmt::format("{0}.batch|batch|{1}|{2}\n{0}.0|python|{1}|{3}\n", id, times, nodes[0],
                          compact_host_list(nodes));
    }
  }
  return text;
}

// The run's servers, and the switches that its traffic leaves.
std::set<DeviceId> devices_in_way_of(const Story& story, const Pace& pace) {
  std::set<DeviceId> devices;
  for (const auto& [arc, bytes] : pace.bytes) {
    devices.insert(story.fabric.tail(arc).device);
  }
  return devices;
}

Truth truth_of(const Story& story, Time before, Time after) {
  const Fault& fault = story.fault;
  const Fabric& fabric = story.fabric;
  Truth truth{.kind = fault.kind, .job = std::string(kWatchedJob)};
  if (fault.kind == FaultKind::none) {
    return truth;
  }
  const std::vector<Pace> paces = paces_at(story, after);
  const Pace& slow = pace_of(paces, story.watched_run(after));
  truth.onset = fault.onset;
  truth.loss = 1 - slow.steps_per_second /
                       pace_of(paces_at(story, before), story.watched_run(before)).steps_per_second;
  std::set<DeviceId> devices;
  for (const ArcId port : fault.ports) {
    for (const ArcId end : {port, reversed(port)}) {
      devices.insert(fabric.tail(end).device);
      truth.ports.push_back(device_and_port(fabric, end));
    }
  }
  if (fault.gpu != kNoId<GpuId>) {
    devices = {fabric.server_of(fault.gpu)};
    truth.gpu = static_cast<int>(index_of(fault.gpu)) % fabric.servers.gpus;
  } else if (fault.kind == FaultKind::scattered_placement) {
    devices = devices_in_way_of(story, slow);
  } else if (fault.kind == FaultKind::new_neighbor) {
    truth.neighbor = kNeighborJob;
    devices = devices_in_way_of(story, pace_of(paces, story.watched_run(after) + 1));
  }
  truth.devices = story.names_of({devices.begin(), devices.end()});
  return truth;
}

std::size_t leaves_under(const Story& story, const Run& run) {
  std::set<DeviceId> leaves;
  for (const DeviceId server : run.servers) {
    leaves.insert(story.fabric.head(story.fabric.arcs_from(server)[0]).device);
  }
  return leaves.size();
}

// A job that moves may also slow by the luck of the hash, which is not this fault.
bool is_telling(const Story& story, const Truth& truth) {
  if (truth.kind == FaultKind::scattered_placement &&
      leaves_under(story, story.runs[1]) <= leaves_under(story, story.runs[0])) {
    return false;
  }
  return truth.kind == FaultKind::none || truth.loss >= kLeastLoss;
}

}  // namespace

Case::Case(const CaseOptions& wanted)
    : options(wanted),
      before(wanted.start + wanted.span / 5),
      after(wanted.start + wanted.span * 17 / 20) {
  if (options.servers < 8 || options.servers > 256 || options.step <= 0 ||
      options.span < std::max<Time>(30 * options.step, 1800)) {
    throw std::invalid_argument("a case has 8 to 256 servers, and spans 30 steps and 30 minutes");
  }
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    story_ = std::make_unique<const Story>(options, attempt);
    try {
      truth = truth_of(*story_, before, after);
    } catch (const JobStops&) {
      continue;
    }
    if (is_telling(*story_, truth)) {
      spec = story_->spec;
      sacct = sacct_of(*story_);
      traffic_ = std::make_unique<const Traffic>(simulate_traffic(*story_));
      return;
    }
  }
  throw std::invalid_argument("no fault of that kind slows a job in a cluster of that size");
}

Case::~Case() = default;

void Case::for_each_series(Signal signal, const std::function<void(const Series&)>& visit) const {
  scrape(*story_, *traffic_, signal, visit);
}

}  // namespace railfab::series
