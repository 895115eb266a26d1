#include "sim/flow/stream_router.h"

#include "plan/routing/ecmp.h"
#include "plan/routing/micro_sids.h"
#include "plan/routing/port_ranges.h"

namespace railfab {

StreamRouter::StreamRouter(const Scenario& scenario, const ResourceMap& resources)
    : scenario_(scenario),
      fabric_(scenario.forwarding.fabric),
      network_(fabric_.networks[scenario.forwarding.network]),
      resources_(resources),
      balancer_(scenario.balancer),
      counts_latency_(scenario.times_each_stream && scenario.adds_path_latency),
      framing_(network_),
      crossing_at_hosts_(framing_.at_hosts(balancer_.wrapping)),
      crossing_between_switches_(framing_.between_switches(balancer_.wrapping)),
      picker_(scenario.forwarding, scenario.addresses, balancer_, scenario.launch),
      headroom_(scenario.forwarding) {
  if (scenario.back_off) {
    headroom_.back_off(*scenario.back_off);
  }
  using Wrapping = LoadBalancer::Wrapping;
  const bool has_sids =
      balancer_.wrapping == Wrapping::srv6 || balancer_.wrapping == Wrapping::srv6_at_leaf;
  // Any path over three switches fits one container.
  if (has_sids && (network_.tiers.size() > 2 || network_.routing != RoutingRule::up_down)) {
    sids_.emplace(fabric_, scenario.forwarding.network, 0);
  }
}

Bytes StreamRouter::memory_for(const Scenario& scenario) {
  // Measured; see docs/limits.md.
  constexpr std::int64_t kDemandsOfConnection = 6;
  constexpr std::int64_t kBytesOfRoutesForEachLink = 64;
  const Schedule& schedule = scenario.schedule;
  const std::size_t of_stream = schedule.connections / std::max<std::size_t>(schedule.streams, 1);
  const auto links = static_cast<std::int64_t>(scenario.forwarding.fabric.links.size());
  return total_of({room_to_grow<Connection, LeafCrossing>(of_stream),
                   room_to_grow<Demand>(of_stream * kDemandsOfConnection),
                   {std::min(links, schedule.connections) * kBytesOfRoutesForEachLink}});
}

std::span<const Demand> StreamRouter::route(const Stream& stream) {
  route_ends(stream);
  for (const LeafCrossing& crossing : crossings_) {
    const Duration onward = cross(crossing);
    if (counts_latency_) {
      const DeviceId from = leaf_of(crossing.pair.from);
      latency_ = std::max(latency_, delay_at(from) + onward +
                                        fabric_.distance_delay(scenario_.forwarding.network, from,
                                                               leaf_of(crossing.pair.to)));
    }
  }
  return demands_;
}

std::span<const Demand> StreamRouter::route_ends(const Stream& stream) {
  demands_.clear();
  crossings_.clear();
  latency_ = {};
  for (const Connection& connection : stream.connections) {
    if (scenario_.scope != Scenario::Scope::insides) {
      add_ends(connection, stream.bytes);
    }
    resources_.servers().add_demands(connection, stream.is_staged, demands_);
  }
  for (const ScaleUpCopy& copy : stream.copies) {
    demands_.push_back({resources_.sending(copy.from), static_cast<float>(copy.load)});
    demands_.push_back({resources_.receiving(copy.to), static_cast<float>(copy.load)});
    if (fabric_.servers.scale_up.is_mesh && !copy.is_spread) {
      demands_.push_back({resources_.between(copy.from, copy.to), static_cast<float>(copy.load)});
    }
  }
  return demands_;
}

std::span<const Demand> StreamRouter::route_between_leaves(const LeafCrossing& crossing) {
  demands_.clear();
  cross(crossing);
  return demands_;
}

Duration StreamRouter::delay_at(DeviceId switch_id) const {
  return counts_latency_ ? network_.tiers[fabric_.devices[switch_id].tier - 1].model.latency
                         : Duration{};
}

void StreamRouter::add_ends(const Connection& connection, double stream_bytes) {
  const bool crosses = leaf_of(connection.from) != leaf_of(connection.to);
  const auto weight =
      static_cast<float>(connection.load * (crosses ? crossing_at_hosts_ : framing_.bare()));
  demands_.push_back({ResourceMap::of(upward(connection.from)), weight});
  demands_.push_back({ResourceMap::of(downward(connection.to)), weight});
  latency_ = std::max(latency_, delay_at(leaf_of(connection.from)));
  if (crosses && scenario_.scope == Scenario::Scope::all) {
    crossings_.push_back({{connection.from, connection.to, connection.queue_pair},
                          static_cast<float>(connection.load * crossing_between_switches_),
                          stream_bytes});
  }
}

Duration StreamRouter::cross(const LeafCrossing& crossing) {
  if (balancer_.choice == LoadBalancer::Choice::sprayed) {
    // One of the paths stands for all.
    const float weight =
        sids_ ? weight_with_sids(crossing.pair, picker_.pick(crossing.pair), crossing.weight)
              : crossing.weight;
    return spray(leaf_of(crossing.pair.from), leaf_of(crossing.pair.to), weight);
  }
  if (balancer_.choice == LoadBalancer::Choice::planned) {
    return follow_plan(crossing);
  }
  const float weight = crossing.weight / static_cast<float>(balancer_.parts);
  Duration slowest{};
  for (int part = 0; part < balancer_.parts; ++part) {
    slowest = std::max(
        slowest, follow(picker_.pick(crossing.pair, part, weight * crossing.stream_bytes), weight));
  }
  return slowest;
}

Duration StreamRouter::follow_plan(const LeafCrossing& crossing) {
  const PlannedPaths& paths = *scenario_.paths;
  const int count = scenario_.paths_per_connection;
  while (paths[next_planned_].empty()) {
    ++next_planned_;
  }
  const std::size_t first = std::exchange(next_planned_, next_planned_ + count);
  if (count > 1 && !scenario_.sprays_over_paths) {
    const auto& [from, to, number] = crossing.pair;
    const FiveTuple tuple =
        roce_tuple(scenario_.addresses.host_address(from), scenario_.addresses.host_address(to),
                   number, scenario_.launch);
    const auto path = paths[first + range_of_port(tuple.source_port, count)];
    return follow(path, weight_with_sids(crossing.pair, path, crossing.weight));
  }
  Duration slowest{};
  for (std::size_t member = first; member < next_planned_; ++member) {
    const float weight =
        weight_with_sids(crossing.pair, paths[member], crossing.weight / static_cast<float>(count));
    slowest = std::max(slowest, follow(paths[member], weight));
  }
  return slowest;
}

float StreamRouter::weight_with_sids(const QueuePair& pair, std::span<const ArcId> path,
                                     float weight) {
  if (!sids_) {
    return weight;
  }
  encode_path(fabric_, *sids_, path, pair.to, containers_);
  const auto grown = static_cast<float>(weight * framing_.growth_with(containers_.size()));
  if (containers_.size() > 1 && balancer_.wrapping == LoadBalancer::Wrapping::srv6) {
    demands_.push_back({ResourceMap::of(upward(pair.from)), grown - weight});
  }
  return grown;
}

Duration StreamRouter::follow(std::span<const ArcId> path, float weight) {
  Duration delay{};
  for (const ArcId arc : path) {
    demands_.push_back({ResourceMap::of(arc), weight});
    delay += counts_latency_ ? delay_at(fabric_.head(arc).device) : Duration{};
  }
  return delay;
}

Duration StreamRouter::spray(DeviceId from, DeviceId to, float weight) {
  constexpr std::size_t kMostSpreadsKept = 1 << 16;
  if (spreads_.size() > kMostSpreadsKept) {
    spreads_.clear();
  }
  const auto [entry, fresh] =
      spreads_.try_emplace(std::uint64_t{index_of(from)} << 32 | index_of(to));
  Spread& spread = entry->second;
  if (fresh) {
    const BundleGraph& graph = scenario_.forwarding.graph;
    spread.shares =
        spray_shares(scenario_.forwarding, from, to,
                     balancer_.sight == LoadBalancer::Sight::none ? nullptr : &headroom_);
    for (const auto [bundle, share] : spread.shares) {
      spread.mean_latency += std::chrono::round<Duration>(
          share * delay_at(graph.classes[graph.bundles[bundle].to].example));
    }
  }
  for (const auto [bundle, share] : spread.shares) {
    demands_.push_back({resources_.of(bundle), static_cast<float>(weight * share)});
  }
  return spread.mean_latency;
}

}  // namespace railfab
