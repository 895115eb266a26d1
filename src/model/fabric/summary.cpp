#include "model/fabric/summary.h"

#include <algorithm>

#include "model/fabric/cuts.h"

namespace railfab {
namespace {

void count_link(LinkTotal& total, BitRate speed) {
  ++total.count;
  total.bandwidth += speed;
  total.fastest = std::max(total.fastest, speed);
}

// Each cut matches the senders and receivers inside it, and passes on what its border carries.
BitRate bisection(const Fabric& fabric, NetworkId network) {
  struct Halves {
    BitRate sending;
    BitRate receiving;
  };
  const CutTree tree = find_cuts(fabric, network);
  IdVector<CutId, Halves> inside(tree.cuts.size());
  for (const DeviceId server : fabric.server_ids()) {
    const bool sends = fabric.devices[server].slot < fabric.servers.count / 2;
    for (const NicId nic : fabric.nics_of(server, network)) {
      for (const LinkId link : fabric.nics[nic].links) {
        Halves& leaf = inside[tree.cut_of[fabric.links[link].b.device]];
        (sends ? leaf.sending : leaf.receiving) += fabric.links[link].speed;
      }
    }
  }
  BitRate total;
  for (const CutId id : tree.cuts.ids()) {
    const Cut& cut = tree.cuts[id];
    const BitRate matched = std::min(inside[id].sending, inside[id].receiving);
    const auto passed_on = [&](BitRate offered) {
      return std::min(BitRate{offered.bits_per_second - matched.bits_per_second}, cut.capacity);
    };
    total += matched;
    if (cut.parent != kNoId<CutId>) {
      inside[cut.parent].sending += passed_on(inside[id].sending);
      inside[cut.parent].receiving += passed_on(inside[id].receiving);
    }
  }
  return total;
}

}  // namespace

std::optional<double> TierSummary::oversubscription() const {
  return up.count == 0 ? std::nullopt : std::optional(down.bandwidth / up.bandwidth);
}

NetworkSummary summarize(const Fabric& fabric, NetworkId network) {
  const Network& own = fabric.networks[network];
  NetworkSummary summary{.bisection = bisection(fabric, network)};
  for (const Tier& tier : own.tiers) {
    summary.tiers.push_back({static_cast<int>(summary.tiers.size()) + 1, tier.role});
  }
  const auto tier_of = [&](DeviceId device) -> TierSummary& {
    return summary.tiers[fabric.devices[device].tier - 1];
  };
  for (const DeviceId device : own.switches) {
    ++tier_of(device).switches;
  }
  for (const LinkId id : own.links) {
    const Link& link = fabric.links[id];
    count_link(tier_of(link.b.device).down, link.speed);
    if (fabric.is_host(link.a.device)) {
      summary.injection += link.speed;
    } else {
      count_link(tier_of(link.a.device).up, link.speed);
    }
  }
  return summary;
}

}  // namespace railfab
