#include "model/fabric/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace railfab {
namespace {

void count_link(LinkTotal& total, BitRate speed) {
  ++total.count;
  total.bandwidth += speed;
  total.fastest = std::max(total.fastest, speed);
}

int farthest_leaf(const Fabric& fabric, DeviceId from) {
  IdVector<DeviceId, int> hops(fabric.devices.size(), -1);
  hops[from] = 0;
  int farthest = 0;
  std::vector<DeviceId> queue{from};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    farthest = fabric.devices[queue[i]].tier == 1 ? hops[queue[i]] : farthest;
    for (const ArcId arc : fabric.arcs_from(queue[i])) {
      if (const DeviceId peer = fabric.head(arc).device; hops[peer] < 0 && !fabric.is_host(peer)) {
        hops[peer] = hops[queue[i]] + 1;
        queue.push_back(peer);
      }
    }
  }
  return farthest;
}

// From every leaf of a small network. A large one is built regular, so a few leaves tell.
int diameter(const Fabric& fabric, const Network& network, std::size_t leaves) {
  constexpr std::size_t kLinksToVisit = 1 << 20;
  const std::size_t step =
      divide_up(leaves, std::max<std::size_t>(kLinksToVisit / network.links.size(), 2));
  int most = 0;
  for (std::size_t leaf = 0; leaf < leaves; leaf += step) {
    most = std::max(most, farthest_leaf(fabric, network.switches[leaf]));
  }
  return most;
}

/// The links of the switches that serve the same leaves.
struct BlockLinks {
  BitRate down;
  BitRate up;
  std::map<DeviceId, BitRate> up_to;
};

void count_switch(const Fabric& fabric, DeviceId id, const SwitchSpec& model, TierSummary& tier,
                  BlockLinks& block) {
  const Device& device = fabric.devices[id];
  int ports = 0;
  int last_port = -1;
  for (const ArcId arc : fabric.arcs_from(id)) {
    const DeviceId peer_id = fabric.head(arc).device;
    const Device& peer = fabric.devices[peer_id];
    const BitRate speed = fabric.speed(arc);
    ports += std::exchange(last_port, fabric.tail(arc).port) == fabric.tail(arc).port ? 0 : 1;
    if (peer.tier < device.tier) {
      count_link(tier.down, speed);
      block.down += speed;
    } else if (peer.tier > device.tier) {
      count_link(tier.up, speed);
      block.up += speed;
      block.up_to[peer_id] += speed;
    } else if (id < peer_id) {
      count_link(tier.across, speed);
      if (peer.group != device.group) {
        count_link(tier.global, speed);
      }
    }
  }
  ++tier.switches;
  tier.ports.used += ports;
  tier.ports.reserved += std::min(model.reserved_ports.value, model.ports.value - ports);
  tier.ports.free += std::max(model.ports.value - model.reserved_ports.value - ports, 0);
}

void rate_blocks(const std::map<int, BlockLinks>& blocks, TierSummary& tier) {
  double worst = 0;
  double degraded = 0;
  for (const auto& [number, block] : blocks) {
    BitRate best;
    for (const auto& [above, bandwidth] : block.up_to) {
      best = std::max(best, bandwidth);
    }
    if (!block.up_to.empty()) {
      worst = std::max(worst, block.down / block.up);
      degraded = std::max(
          degraded, best < block.up ? block.down / block.up / (1 - best / block.up) : HUGE_VAL);
    }
  }
  tier.worst_oversubscription = worst;
  tier.degraded_oversubscription = degraded < HUGE_VAL ? std::optional(degraded) : std::nullopt;
}

TierSummary summarize_tier(const Fabric& fabric, const Network& network, int number) {
  const Tier& own = network.tiers[number - 1];
  TierSummary tier{number, own.role};
  std::map<int, BlockLinks> blocks;
  for (const DeviceId device : network.switches) {
    if (fabric.devices[device].tier == number) {
      count_switch(fabric, device, own.model, tier, blocks[fabric.devices[device].block]);
    }
  }
  if (tier.up.count > 0) {
    tier.oversubscription = tier.down.bandwidth / tier.up.bandwidth;
    tier.full_oversubscription = own.full_oversubscription;
    rate_blocks(blocks, tier);
  }
  return tier;
}

}  // namespace

NetworkSummary summarize(const Fabric& fabric, NetworkId network) {
  const Network& own = fabric.networks[network];
  NetworkSummary summary{
      network_capacity(fabric, network), {}, std::ssize(own.switches), std::ssize(own.links)};
  for (int tier = 1; tier <= std::ssize(own.tiers); ++tier) {
    summary.tiers.push_back(summarize_tier(fabric, own, tier));
  }
  summary.diameter = diameter(fabric, own, summary.tiers.front().switches);
  if (fabric.chassis(own.switches.first) != own.switches.first) {
    summary.links = summary.tiers.front().across.count;
    summary.switches = 0;
    summary.tiers.clear();
  }
  return summary;
}

}  // namespace railfab
