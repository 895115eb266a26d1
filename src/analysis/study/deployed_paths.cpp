#include "analysis/study/deployed_paths.h"

#include <fmt/core.h>

#include <ranges>

#include "analysis/study/comparison.h"
#include "analysis/study/path_study.h"
#include "sim/framing.h"

namespace railfab {
namespace {

bool is_steered(const Network& network) {
  return load_balancer(network.load_balancing.value).wrapping == LoadBalancer::Wrapping::srv6;
}

void note_headend(Srv6Network& srv6, Headend headend) {
  srv6.has_nic_headends |= headend == Headend::nic;
  srv6.has_leaf_headends |= headend == Headend::leaf;
  srv6.has_pinned_routes |= headend == Headend::none;
}

// Returns whether the route stays.
bool note_route(const Fabric& fabric, const std::unordered_map<Ipv4, LinkId>& links,
                const HeadendRoute& route, std::vector<Srv6Network>& networks) {
  const LinkId to = links.at(route.match.destination);
  const NetworkId network = fabric.network_of(to);
  Srv6Network& srv6 = networks[index_of(network)];
  if (route.sids.empty()) {
    note_headend(srv6, Headend::none);
    return true;
  }
  note_headend(srv6, route.match.queue_pair == RouteMatch::kAny ? Headend::leaf : Headend::nic);
  const auto tenant = [&](LinkId link) {
    return fabric.devices[fabric.links[link].a.device].tenant;
  };
  if (has_vrfs(fabric.networks[network]) &&
      tenant(links.at(route.match.source.value_or(route.match.destination))) != tenant(to)) {
    return false;
  }
  srv6.most_containers =
      std::max({srv6.most_containers, route.sids.size(), route.backup_sids.size()});
  return true;
}

void note_routes(const Cluster& cluster, std::vector<HeadendRoute>& routes,
                 std::vector<Srv6Network>& networks, Warnings& warnings) {
  const Fabric& fabric = cluster.fabric;
  std::unordered_map<Ipv4, LinkId> links;
  for (const Nic& nic : fabric.nics) {
    for (const LinkId link : nic.links) {
      if (cluster.addresses.covers(fabric.network_of(link))) {
        links.emplace(cluster.addresses.host_address(link), link);
      }
    }
  }
  const auto dropped = std::erase_if(routes, [&](const HeadendRoute& route) {
    return !note_route(fabric, links, route, networks);
  });
  std::erase_if(warnings, [](const Diagnostic& each) { return each.code == "between_tenants"; });
  if (dropped > 0) {
    warnings.push_back({"between_tenants",
                        {},
                        fmt::format("the configs leave out {} from one tenant to another",
                                    counted(static_cast<std::int64_t>(dropped), "planned route")),
                        "keep each job within one tenant's servers, with --hosts or --workload"});
  }
}

// A NIC sizes its packets by the MTU, and leaves no room for a tunnel.
void require_room_at_nics(const Network& network, Bytes tunnel) {
  // IPv4 20, UDP 8, BTH 12, RETH 16, immediate data 4, ICRC 4 (IBTA Annex A17).
  constexpr Bytes kLongestWriteHeaders{64};
  const std::int64_t packet =
      Framing(network).payload().count + kLongestWriteHeaders.count + tunnel.count;
  const auto& mtu = network.settings.mtu;
  if (packet > mtu.value) {
    throw InfeasibleError({"mtu", mtu.where,
                           fmt::format("a NIC's RDMA packet has {} bytes inside SRv6, which does "
                                       "not fit the mtu of {}",
                                       packet, mtu.value),
                           fmt::format("set {}.mtu to {} or more", network.name, packet)});
  }
}

void require_workable_paths(const Network& network, const Srv6Network& srv6) {
  const NetworkSettings& settings = network.settings;
  if (!settings.has_ipv4()) {
    throw InfeasibleError({.where = settings.families.where,
                           .cause = fmt::format("planned paths carry IPv4, and the {} network has "
                                                "none",
                                                network.name),
                           .fix = "set 'ip: ipv4'"});
  }
  if (has_evpn(network) || (has_vrfs(network) && srv6.has_pinned_routes)) {
    throw InfeasibleError(
        {.where = settings.overlay.where,
         .cause = fmt::format("{} cannot steer what the {} network's overlay has encapsulated",
                              srv6.has_pinned_routes ? "pinned routes" : "SRv6", network.name),
         .fix = "use 'overlay: srv6' with a nic or leaf headend, or no overlay"});
  }
  if (srv6.has_nic_headends) {
    require_room_at_nics(network, srv6_headers(srv6.most_containers));
  }
  if (srv6.has_leaf_headends) {
    require_room_for_tunnel(network, srv6_headers(srv6.most_containers), "SRv6");
  }
}

// VRFs allow no job across tenants, so there each tenant runs its own.
Traffic default_traffic(const Cluster& cluster, const RunOptions& options, Warnings& warnings,
                        Progress& progress) {
  const Fabric& fabric = cluster.fabric;
  CollectiveRun run = standard_runs().front();
  if (!has_vrfs(fabric.networks[kBackend])) {
    return collective_traffic(cluster, run, options, warnings, progress);
  }
  std::vector<std::vector<DeviceId>> by_tenant(fabric.tenants.size());
  for (const DeviceId server : fabric.server_ids()) {
    by_tenant[fabric.devices[server].tenant].push_back(server);
  }
  std::erase_if(by_tenant, [](const auto& servers) { return servers.size() < 2; });
  Traffic all;
  for (std::vector<DeviceId>& servers : by_tenant) {
    run.servers = std::move(servers);
    const std::uint32_t first_row = all.flows.empty() ? 0 : all.flows.back().row + 1;
    for (JobFlow& flow : collective_traffic(cluster, run, options, warnings, progress).flows) {
      flow.row += first_row;
      all.flows.push_back(flow);
    }
  }
  return all;
}

}  // namespace

DeployedPaths paths_for_traffic(const Cluster& cluster, std::vector<Traffic> traffic,
                                const RunOptions& options, Warnings& warnings, Progress& progress) {
  RunOptions once = options;
  // The comparison with ECMP is of no use here.
  once.trials = 1;
  DeployedPaths paths;
  for (const PathStudy& study : study_paths(cluster, std::move(traffic), once, SIZE_MAX, warnings,
                                            progress, PathListing::one_list)) {
    paths.headends.emplace_back(study.traffic.network, study.steering.headend);
    const auto earlier = std::ssize(paths.routes);
    std::ranges::move(headend_routes(cluster.fabric, cluster.addresses, study.traffic.flows,
                                     study.plan.paths, study.backups, study.steering),
                      std::back_inserter(paths.routes));
    std::ranges::inplace_merge(paths.routes, paths.routes.begin() + earlier);
  }
  return paths;
}

DeployedPaths default_paths(const Cluster& cluster, const RunOptions& options, Warnings& warnings,
                            Progress& progress) {
  const auto plan = [&] {
    // The user has not asked for this workload, so its warnings would puzzle.
    Warnings unasked;
    std::vector<Traffic> traffic;
    traffic.push_back(default_traffic(cluster, options, unasked, progress));
    return paths_for_traffic(cluster, std::move(traffic), options, unasked, progress);
  };
  if (options.steering.headend) {
    return plan();
  }
  if (!is_steered(cluster.fabric.networks[kBackend]) || cluster.fabric.gpu_count() < 2) {
    return {};
  }
  const auto do_without = [&](const Error& error) {
    Diagnostic& warning = warnings.emplace_back(error.diagnostic());
    warning.cause = "the configs have no planned paths: " + warning.cause;
    return DeployedPaths{};
  };
  try {
    return plan();
  } catch (const InfeasibleError& error) {
    return do_without(error);
  } catch (const InputError& error) {
    return do_without(error);
  }
}

std::vector<Srv6Network> fit_paths(const Cluster& cluster, DeployedPaths& paths,
                                   Warnings& warnings) {
  const Fabric& fabric = cluster.fabric;
  std::vector<Srv6Network> networks(fabric.networks.size());
  for (const auto& [network, headend] : paths.headends) {
    note_headend(networks[index_of(network)], headend);
  }
  if (!paths.routes.empty()) {
    note_routes(cluster, paths.routes, networks, warnings);
  }
  for (const NetworkId id : fabric.networks.ids()) {
    const Network& network = fabric.networks[id];
    Srv6Network& srv6 = networks[index_of(id)];
    if (is_steered(network) && std::ranges::count(paths.headends | std::views::keys, id) == 0) {
      const bool sprays = network.load_balancing.value == LoadBalancing::srv6_spray;
      note_headend(srv6, sprays ? Headend::nic : cluster.spec.paths.headend.value);
    }
    const bool has_headends = srv6.has_nic_headends || srv6.has_leaf_headends;
    if (has_headends || srv6.has_pinned_routes) {
      require_workable_paths(network, srv6);
    }
    if (has_headends || network.settings.overlay.value == Overlay::srv6) {
      srv6.sids.emplace(fabric, id, cluster.spec.paths.sid_block);
      srv6.leaves_by_tenant = leaf_runs_by_tenant(fabric, cluster.addresses, *srv6.sids, id);
    }
  }
  return networks;
}

}  // namespace railfab
