#include "analysis/slowdown/job_ways.h"

#include "analysis/study/workload_prediction.h"
#include "core/host_list_writer.h"
#include "model/fabric/naming.h"
#include "plan/config/fault_limits.h"
#include "plan/workload/nccl_costs.h"

namespace railfab {
namespace {

// It runs many times in one diagnosis.
RunOptions quick_options() {
  return {.trials = BandwidthCost::kTrials, .most_connections = 1 << 18};
}

/// Absent if the job is too large, or cannot be placed.
template <class Simulate>
std::optional<double> if_simulated(Simulate simulate) {
  try {
    return simulate();
  } catch (const InfeasibleError&) {
    return 0;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<BandwidthCost> cost_between(const AccountedJob& job, std::optional<double> healthy,
                                          std::optional<double> impaired) {
  if (!healthy || !impaired || *healthy <= 0) {
    return std::nullopt;
  }
  return BandwidthCost{static_cast<int>(job.nodes.size()), *healthy, std::min(*healthy, *impaired)};
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

JobWays::JobWays(const Cluster& cluster, const Collective& collective, Progress& progress)
    : cluster_(cluster),
      fabric_(cluster.fabric),
      collective_(collective),
      progress_(progress),
      forwarding_(fabric_, kBackend),
      names_(fabric_) {}

std::vector<DeviceId> JobWays::servers(const AccountedJob& job) const {
  std::vector<DeviceId> ids;
  for (const std::string& node : job.nodes) {
    if (const DeviceId id = names_.find(plain_name(node)); fabric_.server_ids().contains(id)) {
      ids.push_back(id);
    }
  }
  return ids;
}

std::vector<DeviceId> JobWays::leaves(const AccountedJob& job) const {
  std::vector<DeviceId> found;
  for (const DeviceId server : servers(job)) {
    for (const ArcId arc : fabric_.arcs_from(server)) {
      if (fabric_.network_of(link_of(arc)) == kBackend) {
        found.push_back(fabric_.head(arc).device);
      }
    }
  }
  sort_unique(found);
  return found;
}

const std::vector<LinkId>& JobWays::links(const AccountedJob& job) {
  // Routes from all leaves to this many cover the links of the rest.
  constexpr std::size_t kMostDestinations = 64;
  const auto [entry, is_new] = links_.try_emplace(job.nodes);
  std::vector<LinkId>& found = entry->second;
  if (!is_new || job.nodes.size() < 2) {
    return found;
  }
  for (const DeviceId server : servers(job)) {
    std::ranges::transform(fabric_.arcs_from(server), std::back_inserter(found), link_of);
  }
  const std::vector<DeviceId> ends = leaves(job);
  const bool keeps_rails = fabric_.networks[kBackend].cross_rail != CrossRail::allowed;
  // An odd stride meets every rail and plane.
  const std::size_t stride = ends.size() / kMostDestinations | 1;
  for (std::size_t place = 0; place < ends.size(); place += stride) {
    progress_.check();
    const DeviceId to = ends[place];
    std::vector<DeviceId> pending;
    std::ranges::copy_if(ends, std::back_inserter(pending), [&](DeviceId from) {
      return (!keeps_rails || fabric_.devices[from].rail == fabric_.devices[to].rail) &&
             forwarding_.connects(from, to);
    });
    for (std::set<DeviceId> seen{to}; !pending.empty();) {
      const DeviceId at = pending.back();
      pending.pop_back();
      for (const ArcId arc : seen.insert(at).second ? forwarding_.next_hops(at, to) : Path{}) {
        found.push_back(link_of(arc));
        pending.push_back(fabric_.head(arc).device);
      }
    }
    sort_unique(found);
  }
  return found;
}

std::size_t JobWays::shared_links(const AccountedJob& job, const AccountedJob& other) {
  std::vector<LinkId> shared;
  std::ranges::set_intersection(links(job), links(other), std::back_inserter(shared));
  return shared.size();
}

std::optional<double> JobWays::share_left(const WatchedChange& change) const {
  // Frames are counted whether they pause or resume.
  constexpr double kFramesInPause = 2;
  const double level = change.step.after;
  switch (change.track->row->measure) {
    case Measure::link_state:
    case Measure::session_state:
    case Measure::speed:
      return change.is_outage() ? 0 : level / change.step.before;
    case Measure::errors:
    case Measure::class_drops:
    case Measure::retransmits: {
      // Go-back-N sends a round trip's worth again for each loss.
      const Microseconds round_trip{2 * calibrated_costs(fabric_.servers.gpu.generation)
                                            .protocols[Protocol::simple]
                                            .network_hop_us};
      return 1 / (1 + level * Seconds(round_trip).count());
    }
    case Measure::paused_time:
    case Measure::pausing_time:
    case Measure::waited_bytes:
      return 1 - level;
    case Measure::pauses_sent:
    case Measure::pauses_received:
      return 1 - level / kFramesInPause * kMostBytesInPause /
                     fabric_.speed(change.part.arc).bytes_per_second();
    default:
      return std::nullopt;
  }
}

std::optional<double> JobWays::busbw(const AccountedJob& job, const Conditions& conditions) {
  const CollectiveRun run{
      .collective = &collective_, .sizes = {BandwidthCost::kSize}, .servers = servers(job)};
  if (std::ssize(*run.servers) * fabric_.servers.gpus < 2) {
    return std::nullopt;
  }
  RunOptions options = quick_options();
  options.conditions = conditions;
  return if_simulated([&] { return predict_busbw(cluster_, run, options, progress_); });
}

std::optional<double> JobWays::healthy_busbw(const AccountedJob& job) {
  const auto [entry, is_new] = healthy_.try_emplace(job.nodes);
  if (is_new) {
    entry->second = busbw(job, {});
  }
  return entry->second;
}

std::optional<BandwidthCost> JobWays::cost_of(const AccountedJob& job,
                                              const WatchedChange& change) {
  // A link that is paused or lossy still passes something.
  constexpr double kLeastShare = 0.01;
  const auto share = change.part.arc == kNoId<ArcId> ? std::nullopt : share_left(change);
  if (!share) {
    return std::nullopt;
  }
  Conditions conditions;
  conditions.slow(link_of(change.part.arc),
                  change.is_outage() ? 0 : std::clamp(*share, kLeastShare, 1.0));
  for (const WatchedChange& other : change.companions) {
    if (other.is_outage() && other.part.arc != kNoId<ArcId>) {
      conditions.fail(link_of(other.part.arc));
    }
  }
  return cost_between(job, healthy_busbw(job), busbw(job, conditions));
}

std::optional<double> JobWays::busbw_beside(const AccountedJob& job, const Neighbors& neighbors) {
  const auto alone = healthy_busbw(job);
  if (!alone || neighbors.empty()) {
    return alone;
  }
  Workload all;
  const auto add = [&](const AccountedJob& each, std::optional<int> repeat) {
    all.push_back({.name = each.id,
                   .kind = "collective",
                   .work = CollectiveSpec{{std::string(collective_.name)}, BandwidthCost::kSize},
                   .hosts = Text{compact_host_list(each.nodes)},
                   .repeat = repeat});
  };
  add(job, 1);
  for (const AccountedJob* other : neighbors) {
    add(*other, {});
  }
  return if_simulated([&] {
    Warnings ignored;
    return *alone / predict_workload(cluster_, all, {}, quick_options(), ignored, progress_)
                        .jobs.front()
                        .slowdown();
  });
}

std::optional<BandwidthCost> JobWays::cost_of_move(const AccountedJob& earlier,
                                                   const Neighbors& earlier_neighbors,
                                                   const AccountedJob& job,
                                                   const Neighbors& neighbors) {
  return cost_between(job, busbw_beside(earlier, earlier_neighbors), busbw_beside(job, neighbors));
}

std::optional<BandwidthCost> JobWays::cost_of_neighbor(const AccountedJob& job,
                                                       const AccountedJob& other) {
  return cost_between(job, healthy_busbw(job), busbw_beside(job, {&other}));
}

}  // namespace railfab
