#include "front/page/fabric_routing.h"

#include "plan/config/switch_routing.h"

namespace railfab {
namespace {

// Routes to one leaf may take a pass over the whole network, so a large one is sampled.
constexpr std::size_t kMostRoutedLeaves = 256;

std::vector<DeviceId> leaves_serving_hosts(const Fabric& fabric, NetworkId network) {
  std::vector<DeviceId> leaves;
  for (const DeviceId id : fabric.networks[network].switches) {
    if (fabric.devices[id].tier == 1 && std::ranges::any_of(fabric.arcs_from(id), [&](ArcId arc) {
          return fabric.is_host(fabric.head(arc).device);
        })) {
      leaves.push_back(id);
    }
  }
  return leaves;
}

std::vector<DeviceId> sample_of_leaves(const std::vector<DeviceId>& leaves) {
  const std::size_t count = std::min(leaves.size(), kMostRoutedLeaves);
  std::vector<DeviceId> sample(count);
  for (std::size_t i = 0; i < count; ++i) {
    sample[i] = leaves[i * leaves.size() / count];
  }
  return sample;
}

int count_next_hops(const Forwarding& forwarding, DeviceId at, DeviceId leaf) {
  if (at == leaf || (forwarding.fabric.devices[at].tier == 1 && !forwarding.connects(at, leaf))) {
    return 0;
  }
  Route route = forwarding.route(at, leaf);
  return forwarding.graph.width(route.next_bundles(forwarding.graph.class_of(at)));
}

Json leaf_routes_json(const Forwarding& forwarding, Progress& progress) {
  const auto leaves = leaves_serving_hosts(forwarding.fabric, forwarding.network);
  const auto sample = sample_of_leaves(leaves);
  // Each leaf that lost a link counts as a source, in the sample or not.
  std::vector<DeviceId> sources;
  std::ranges::copy_if(leaves, std::back_inserter(sources), [&](DeviceId leaf) {
    return std::ranges::binary_search(sample, leaf) ||
           std::ranges::any_of(forwarding.fabric.arcs_from(leaf), [&](ArcId arc) {
             return !forwarding.conditions.is_up(link_of(arc));
           });
  });
  std::int64_t routes = 0;
  std::int64_t narrowed = 0;
  std::int64_t lost = 0;
  std::optional<int> fewest;
  for (const DeviceId to : sample) {
    progress.check();
    for (const DeviceId from : sources) {
      const int healthy = count_next_hops(forwarding.as_cabled(), from, to);
      if (healthy == 0) {
        continue;
      }
      const int now = count_next_hops(forwarding, from, to);
      ++routes;
      lost += now == 0 ? 1 : 0;
      narrowed += now > 0 && now < healthy ? 1 : 0;
      if (now > 0) {
        fewest = std::min(fewest.value_or(now), now);
      }
    }
  }
  return {{"count", routes},
          {"narrowed", narrowed},
          {"lost", lost},
          {"fewest_next_hops", fewest ? Json(*fewest) : Json()},
          {"is_sample", sample.size() < leaves.size()}};
}

}  // namespace

int bgp_sessions_on(const Cluster& cluster, LinkId link) {
  const NetworkId network = cluster.fabric.network_of(link);
  if (!cluster.addresses.runs_bgp(network) || !has_session(cluster.fabric, downward(link))) {
    return 0;
  }
  const NetworkSettings& settings = cluster.fabric.networks[network].settings;
  return settings.is_numbered && settings.families.value == IpFamilies::both ? 2 : 1;
}

Json next_hops_json(const Forwarding& forwarding, DeviceId switch_id) {
  const Fabric& fabric = forwarding.fabric;
  const auto leaves = leaves_serving_hosts(fabric, forwarding.network);
  const auto sample = sample_of_leaves(leaves);
  std::map<std::pair<int, int>, std::vector<DeviceId>> groups;
  for (const DeviceId leaf : sample) {
    if (const int healthy = count_next_hops(forwarding.as_cabled(), switch_id, leaf); healthy > 0) {
      groups[{count_next_hops(forwarding, switch_id, leaf), healthy}].push_back(leaf);
    }
  }
  Json rows = Json::array();
  for (const auto& [hops, members] : groups) {
    rows.push_back({{"first", fabric.devices[members.front()].name},
                    {"leaves", members.size()},
                    {"next_hops", hops.first},
                    {"when_healthy", hops.second}});
  }
  return {{"groups", rows}, {"is_sample", sample.size() < leaves.size()}};
}

Json routing_totals_json(const PageModel& model, Progress& progress) {
  const Cluster& cluster = model.cluster();
  const Fabric& fabric = cluster.fabric;
  const Conditions& conditions = model.options.conditions;
  Json networks = Json::array();
  for (const NetworkId id : fabric.networks.ids()) {
    std::int64_t sessions = 0;
    std::int64_t sessions_up = 0;
    std::int64_t links_down = 0;
    for (const LinkId link : fabric.networks[id].links) {
      const int own = bgp_sessions_on(cluster, link);
      sessions += own;
      sessions_up += conditions.is_up(link) ? own : 0;
      links_down += conditions.is_up(link) || fabric.is_internal(link) ? 0 : 1;
    }
    networks.push_back({{"network", fabric.networks[id].name},
                        {"links_down", links_down},
                        {"sessions", sessions},
                        {"sessions_up", sessions_up},
                        {"routes", leaf_routes_json({fabric, id, conditions}, progress)}});
  }
  return networks;
}

}  // namespace railfab
