#include "analysis/study/path_study.h"

#include <fmt/core.h>

#include "core/random.h"
#include "plan/routing/path_picker.h"

namespace railfab {
namespace {

constexpr std::size_t kPathsHashedInAll = 1 << 17;
constexpr std::size_t kMostHashedLaunches = 32;

Bytes memory_to_list(std::int64_t flows, int paths_per_flow, PathListing listing,
                     const MemoryBudget& memory) {
  // Measured; see docs/limits.md.
  constexpr std::int64_t kOfFlow = 350;
  constexpr std::int64_t kOfListedPath = 300;
  constexpr std::int64_t kOfRoutes = 500;
  constexpr std::int64_t kSpareRoomOfText = 500;
  const std::int64_t of_path = kOfListedPath +
                               (listing == PathListing::lists_and_routes ? kOfRoutes : 0) +
                               (memory.counts_spare_room() ? kSpareRoomOfText : 0);
  return {listing == PathListing::none ? 0 : flows * (kOfFlow + paths_per_flow * of_path)};
}

std::optional<double> mean_ecmp_link_load(const Cluster& cluster, const Forwarding& forwarding,
                                          std::span<const JobFlow> flows, const RunOptions& options,
                                          Progress& progress) {
  if (flows.size() > kPathsHashedInAll) {
    return std::nullopt;
  }
  const Fabric& fabric = cluster.fabric;
  const std::size_t launches =
      options.trials
          ? *options.trials
          : std::clamp<std::size_t>(kPathsHashedInAll / (flows.size() + 1), 1, kMostHashedLaunches);
  double sum = 0;
  for (std::size_t launch = 0; launch < launches; ++launch) {
    progress.check();
    PathPicker picker(forwarding, cluster.addresses, load_balancer(LoadBalancing::ecmp),
                      draw(options.seed, launch));
    std::unordered_map<std::uint64_t, int> by_round_and_arc;
    int most = 0;
    for (const JobFlow& flow : flows) {
      if (flow.uses_network() &&
          fabric.links[flow.from].b.device != fabric.links[flow.to].b.device) {
        const auto round = static_cast<std::uint64_t>(flow.round) << 32;
        for (const ArcId arc : picker.pick({flow.from, flow.to, flow.queue_pair})) {
          most = std::max(most, ++by_round_and_arc[round | index_of(arc)]);
        }
      }
    }
    sum += most;
  }
  return sum / static_cast<double>(launches);
}

void warn_of_drained_leaves(const Fabric& fabric, const PathStudy& study, Warnings& warnings) {
  const auto& drained = study.steering.policy.drained;
  for (const JobFlow& flow : study.traffic.flows) {
    for (const LinkId link : {flow.from, flow.to}) {
      if (!drained.empty() && flow.uses_network() &&
          std::ranges::binary_search(drained, fabric.links[link].b.device)) {
        warnings.push_back({"drained_leaf",
                            {},
                            printable(fabric.devices[fabric.links[link].b.device].name) +
                                " is drained, but still carries the flows of its own hosts",
                            "leave those out of the workload, or plan without it with --fail"});
        return;
      }
    }
  }
}

PathStudy study_one_network(const Cluster& cluster, Traffic traffic, const RunOptions& options,
                            std::size_t most_backups, PathListing listing, Progress& progress) {
  const NetworkId network = traffic.network;
  const auto balancing =
      options.load_balancing.value_or(cluster.fabric.networks[network].load_balancing).value;
  PathStudy study{std::move(traffic), steering_for(cluster, network, options.steering,
                                                   balancing == LoadBalancing::srv6_spray)};
  if (study.steering.headend != Headend::none) {
    study.sids.emplace(cluster.fabric, network, study.steering.sid_block);
  }
  const Forwarding forwarding(cluster.fabric, network, options.conditions);
  const auto& flows = study.traffic.flows;
  const int width = study.steering.paths_per_flow;
  require_room_for_paths(std::ssize(flows), width, {});
  options.memory.require(
      std::max(memory_to_steer(std::ssize(flows), width),
               memory_to_list(std::ssize(flows), width, listing, options.memory)),
      plan_less(width));
  study.plan = steer(forwarding, flows, study.steering, {}, progress);
  if (flows.size() <= most_backups) {
    study.backups = plan_backups(forwarding, flows, study.plan.paths, study.steering, {}, progress);
  }
  study.ecmp_link_load = mean_ecmp_link_load(cluster, forwarding, flows, options, progress);
  return study;
}

}  // namespace

void warn_of_flows_between_tenants(const Fabric& fabric, std::span<const JobFlow> flows,
                                   Warnings& warnings) {
  const auto receiver = [&](const JobFlow& flow) -> const Device& {
    return fabric.devices[fabric.links[flow.to].a.device];
  };
  const auto stray = std::ranges::find_if(flows, [&](const JobFlow& flow) {
    return flow.uses_network() && flow.destination != kNoId<GpuId> && flow.source != kNoId<GpuId> &&
           flow.tenant != receiver(flow).tenant;
  });
  if (stray != flows.end()) {
    warnings.push_back(
        {"between_tenants",
         {},
         fmt::format(
             "{} of tenant {} sends to {} of tenant {}; such paths end in the receiver's VRF",
             printable(fabric.devices[fabric.links[stray->from].a.device].name),
             fabric.tenants[stray->tenant], printable(receiver(*stray).name),
             fabric.tenants[receiver(*stray).tenant]),
         "keep each job within one tenant's servers"});
  }
}

std::vector<PathStudy> study_paths(const Cluster& cluster, std::vector<Traffic> traffic,
                                   const RunOptions& options, std::size_t most_backups,
                                   Warnings& warnings, Progress& progress, PathListing listing) {
  const auto is_ethernet = [&](const Traffic& own) {
    return cluster.addresses.covers(own.network);
  };
  const bool has_ethernet = std::ranges::any_of(traffic, is_ethernet);
  std::vector<PathStudy> studies;
  for (Traffic& own : traffic) {
    if (has_ethernet && !is_ethernet(own)) {
      warnings.push_back({"not_planned",
                          {},
                          fmt::format("the {} network is InfiniBand, so its flows get no paths",
                                      cluster.fabric.networks[own.network].name)});
      continue;
    }
    warn_of_flows_between_tenants(cluster.fabric, own.flows, warnings);
    studies.push_back(
        study_one_network(cluster, std::move(own), options, most_backups, listing, progress));
    warn_of_drained_leaves(cluster.fabric, studies.back(), warnings);
  }
  return studies;
}

}  // namespace railfab
