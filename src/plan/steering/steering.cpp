#include "plan/steering/steering.h"

#include <fmt/core.h>

#include "core/text.h"
#include "plan/steering/demands.h"

namespace railfab {
namespace {

// Plans round after round. Flows that the headend cannot tell apart form a group, named by its
// first flow, and a group keeps the paths that it got in its earliest round.
class RoundPlanner {
 public:
  RoundPlanner(const Forwarding& forwarding, std::span<const JobFlow> flows,
               const Steering& steering, const ArcLoads& earlier, Progress& progress)
      : forwarding_(forwarding),
        flows_(flows),
        earlier_(earlier),
        progress_(progress),
        width_(steering.paths_per_flow),
        policy_(steering.policy),
        groups_(first_alike(flows, steering.headend == Headend::nic)),
        homes_(flows.size()) {
    // Each of the queue pairs that must share one path still counts as a flow.
    policy_.shares_paths = steering.headend != Headend::nic && width_ == 1;
  }

  PathPlan plan() {
    for (const auto& members : members_by_round()) {
      plan_round(members);
    }
    for (std::size_t place = 0; place < flows_.size(); ++place) {
      for (int member = 0; member < width_; ++member) {
        worst_.paths.add(flows_[place].uses_network() ? path_of(groups_[place], member)
                                                      : std::span<const ArcId>{});
      }
    }
    return std::move(worst_);
  }

 private:
  /// Where a group's paths are.
  struct Home {
    std::uint32_t round = UINT32_MAX;
    std::uint32_t first_request = 0;
  };

  std::vector<std::vector<std::uint32_t>> members_by_round() const {
    // Tenants must stay apart whichever of their phases meet, so all are then planned at once.
    const bool is_one_round =
        policy_.isolates_tenants &&
        std::ranges::adjacent_find(flows_, std::not_equal_to{}, &JobFlow::tenant) != flows_.end();
    std::vector<std::vector<std::uint32_t>> rounds;
    for (std::uint32_t place = 0; place < flows_.size(); ++place) {
      if (flows_[place].uses_network()) {
        const std::size_t round = is_one_round ? 0 : flows_[place].round;
        rounds.resize(std::max(rounds.size(), round + 1));
        rounds[round].push_back(place);
      }
    }
    return rounds;
  }

  std::span<const ArcId> path_of(std::uint32_t group, int member) const {
    return planned_[homes_[group].round][std::size_t{homes_[group].first_request} + member];
  }

  PathRequest part_of(const JobFlow& flow) const {
    PathRequest request = request_of(flow);
    request.bytes /= width_;
    return request;
  }

  void plan_round(std::span<const std::uint32_t> members) {
    const auto round = static_cast<std::uint32_t>(planned_.size());
    std::vector<PathRequest> requests;
    requests.reserve(members.size() * width_);
    std::vector<std::uint32_t> settled;
    for (const std::uint32_t place : members) {
      Home& home = homes_[groups_[place]];
      const PathRequest part = part_of(flows_[place]);
      if (home.round < round) {
        settled.push_back(place);
      } else if (home.round == round && !policy_.shares_paths) {
        for (PathRequest& request : std::span(requests).subspan(home.first_request, width_)) {
          request.bytes += part.bytes;
        }
      } else {
        home = {round, static_cast<std::uint32_t>(requests.size())};
        requests.insert(requests.end(), width_, part);
      }
    }
    PathPlan plan = settled.empty()
                        ? plan_paths(forwarding_, requests, policy_, earlier_, progress_)
                        : plan_beside_settled(requests, settled);
    planned_.push_back(std::move(plan.paths));
    include(plan);
  }

  // The proof must hold wherever the settled flows had gone, so it comes from a plan that is free.
  PathPlan plan_beside_settled(std::vector<PathRequest> requests,
                               std::span<const std::uint32_t> settled) {
    const std::size_t fresh = requests.size();
    std::vector<PathRequest> all = std::move(requests);
    std::vector<std::span<const ArcId>> paths;
    std::unordered_map<std::uint32_t, std::size_t> first_of_group;
    for (const std::uint32_t place : settled) {
      const auto [first, is_new] = first_of_group.try_emplace(groups_[place], all.size());
      for (int member = 0; member < width_; ++member) {
        if (is_new || policy_.shares_paths) {
          all.push_back(part_of(flows_[place]));
          paths.push_back(path_of(groups_[place], member));
        } else {
          all[first->second + member].bytes += part_of(flows_[place]).bytes;
        }
      }
    }
    ArcLoads loads = earlier_;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      loads.add(paths[i], all[fresh + i].bytes, all[fresh + i].tenant);
    }
    PathPlan plan = plan_paths(forwarding_, std::span(all).first(fresh), policy_, loads, progress_);
    for (const auto path : paths) {
      for (const ArcId arc : path) {
        plan.max_link_load = std::max(plan.max_link_load, loads[arc].flows);
        plan.max_link_bytes = std::max(plan.max_link_bytes, loads[arc].bytes);
      }
    }
    PathPlan free;
    free.is_optimal = true;
    if (plan.max_link_load > worst_.lower_bound || plan.max_link_bytes > worst_.max_link_bytes) {
      free = plan_paths(forwarding_, all, policy_, earlier_, progress_);
      free.is_optimal = free.is_optimal && plan.max_link_bytes <= free.max_link_bytes;
    }
    free.paths = std::move(plan.paths);
    free.max_link_load = plan.max_link_load;
    free.max_link_bytes = plan.max_link_bytes;
    return free;
  }

  void include(const PathPlan& round) {
    if (round.lower_bound > worst_.lower_bound) {
      worst_.lower_bound = round.lower_bound;
      worst_.cut = round.cut;
    }
    if (round.time_cut.least_bytes > worst_.time_cut.least_bytes) {
      worst_.time_cut = round.time_cut;
    }
    worst_.max_link_load = std::max(worst_.max_link_load, round.max_link_load);
    worst_.max_link_bytes = std::max(worst_.max_link_bytes, round.max_link_bytes);
    worst_.lower_bound_bytes = std::max(worst_.lower_bound_bytes, round.lower_bound_bytes);
    worst_.is_optimal = worst_.is_optimal && round.is_optimal;
  }

  const Forwarding& forwarding_;
  const std::span<const JobFlow> flows_;
  const ArcLoads& earlier_;
  Progress& progress_;
  const int width_;
  PathPolicy policy_;
  const std::vector<std::uint32_t> groups_;
  /// By group.
  std::vector<Home> homes_;
  /// By round.
  std::vector<PlannedPaths> planned_;
  PathPlan worst_{.is_optimal = true};
};

}  // namespace

std::string_view plan_less(int paths_per_flow) {
  return paths_per_flow > 1
             ? "lower paths.spray_paths or paths.port_ranges, or use fewer servers"
             : "run it on fewer servers with --hosts, with fewer --qps, or with --pxn on";
}

Bytes memory_to_steer(std::int64_t flows, int paths_per_flow) {
  // Measured; see docs/limits.md. A path's arcs are held three times, and it has an edge to colour.
  using Arcs = std::array<ArcId, 12>;
  constexpr std::int64_t kBytesBesideDemand = 40;
  const std::int64_t paths = flows * paths_per_flow;
  return total_of({room_for<std::uint32_t, std::uint32_t, std::uint64_t>(flows),
                   room_for<PathRequest, DemandId>(paths),
                   room_to_grow<PathDemand, Arcs>(paths),
                   {paths * kBytesBesideDemand}});
}

void require_room_for_paths(std::int64_t flows, int paths_per_flow, const MemoryBudget& memory) {
  if (flows * paths_per_flow > kMostPlannedPaths) {
    throw InputError({.code = "limit",
                      .cause = fmt::format("this workload needs up to {}, and the limit is {}",
                                           counted(flows * paths_per_flow, "path"),
                                           with_commas(kMostPlannedPaths)),
                      .fix = std::string(plan_less(paths_per_flow))});
  }
  memory.require(total_of({room_to_grow<JobFlow>(flows), memory_to_steer(flows, paths_per_flow)}),
                 plan_less(paths_per_flow));
}

PathPlan steer(const Forwarding& forwarding, std::span<const JobFlow> flows,
               const Steering& steering, const ArcLoads& earlier, Progress& progress) {
  require_room_for_paths(std::ssize(flows), steering.paths_per_flow, {});
  return RoundPlanner(forwarding, flows, steering, earlier, progress).plan();
}

PlannedPaths plan_backups(const Forwarding& forwarding, std::span<const JobFlow> flows,
                          const PlannedPaths& paths, const Steering& steering,
                          const ArcLoads& earlier, Progress& progress) {
  const std::size_t width = steering.paths_per_flow;
  const auto groups = first_alike(flows, steering.headend == Headend::nic);
  const auto has_backup = [&](std::size_t place) {
    return flows[place].uses_network() && steering.headend != Headend::none && !steering.sprays();
  };
  std::vector<PathRequest> requests;
  PlannedPaths primaries;
  std::vector<std::uint32_t> first_request(flows.size());
  for (std::size_t place = 0; place < flows.size(); ++place) {
    if (groups[place] == place && has_backup(place)) {
      first_request[place] = static_cast<std::uint32_t>(requests.size());
      for (std::size_t member = 0; member < width; ++member) {
        requests.push_back(request_of(flows[place]));
        primaries.add(paths[place * width + member]);
      }
    }
  }
  const PlannedPaths spares = std::move(
      plan_spare_paths(forwarding, requests, primaries, 1, steering.policy, earlier, progress)
          .front());
  PlannedPaths backups;
  for (std::size_t place = 0; place < flows.size(); ++place) {
    for (std::size_t member = 0; member < width; ++member) {
      backups.add(has_backup(place) ? spares[first_request[groups[place]] + member]
                                    : std::span<const ArcId>{});
    }
  }
  return backups;
}

}  // namespace railfab
