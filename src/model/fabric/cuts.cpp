#include "model/fabric/cuts.h"

namespace railfab {
namespace {

// Claims every switch of the seed's tier that shares a cut below with it.
void flood(const Fabric& fabric, DeviceId seed, CutTree& tree,
           const IdVector<CutId, std::vector<DeviceId>>& switches_above) {
  const int tier = fabric.devices[seed].tier;
  const CutId cut = tree.cuts.add({tier, seed});
  tree.cut_of[seed] = cut;
  for (std::vector<DeviceId> pending{seed}; !pending.empty();) {
    const DeviceId device = pending.back();
    pending.pop_back();
    for (const ArcId arc : fabric.arcs_from(device)) {
      const DeviceId peer = fabric.head(arc).device;
      if (fabric.is_host(peer) || fabric.devices[peer].tier >= tier) {
        continue;
      }
      const CutId child = tree.cut_of[peer];
      if (std::exchange(tree.cuts[child].parent, cut) == cut) {
        continue;
      }
      for (const DeviceId sibling : switches_above[child]) {
        if (std::exchange(tree.cut_of[sibling], cut) != cut) {
          pending.push_back(sibling);
        }
      }
    }
  }
}

void add_group_cuts(const Fabric& fabric, const Network& network, CutTree& tree) {
  CutId cut{};
  int group = kNoLabel;
  for (const DeviceId device : network.switches) {
    if (std::exchange(group, fabric.devices[device].group) != fabric.devices[device].group) {
      cut = tree.cuts.add({1, device});
    }
    tree.cuts[tree.cut_of[device]].parent = cut;
  }
}

}  // namespace

CutTree find_cuts(const Fabric& fabric, NetworkId network, const Conditions& conditions) {
  CutTree tree{.cut_of = IdVector<DeviceId, CutId>(fabric.devices.size(), kNoId<CutId>)};
  const Network& own = fabric.networks[network];
  for (int tier = 1; tier <= std::ssize(own.tiers); ++tier) {
    IdVector<CutId, std::vector<DeviceId>> switches_above(tree.cuts.size());
    for (const LinkId id : own.links) {
      const Link& link = fabric.links[id];
      if (tier > 1 && fabric.devices[link.b.device].tier == tier &&
          fabric.devices[link.a.device].tier == tier - 1) {
        switches_above[tree.cut_of[link.a.device]].push_back(link.b.device);
      }
    }
    for (const DeviceId device : own.switches) {
      if (fabric.devices[device].tier == tier && tree.cut_of[device] == kNoId<CutId>) {
        flood(fabric, device, tree, switches_above);
      }
    }
  }
  if (own.routing == RoutingRule::between_groups && own.tiers.size() == 1) {
    add_group_cuts(fabric, own, tree);
  }
  for (const LinkId id : own.links) {
    if (const Link& link = fabric.links[id]; !fabric.is_host(link.a.device)) {
      const BitRate rate = conditions.rate(fabric, id);
      tree.for_each_crossed(link.a.device, link.b.device,
                            [&](CutId cut, bool /*outward*/) { tree.cuts[cut].capacity += rate; });
    }
  }
  return tree;
}

}  // namespace railfab
