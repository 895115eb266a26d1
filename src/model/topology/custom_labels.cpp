#include "model/topology/custom_labels.h"

#include <map>
#include <set>

#include "model/fabric/cuts.h"

namespace railfab {
namespace {

CutId root_of(const CutTree& tree, DeviceId device) {
  CutId cut = tree.cut_of[device];
  while (tree.cuts[cut].parent != kNoId<CutId>) {
    cut = tree.cuts[cut].parent;
  }
  return cut;
}

// Links within a tier that only pair switches up are peer links, and matter only if nothing else
// joins their ends.
bool needs_sideways_links(const Fabric& fabric, const Network& network, const CutTree& tree) {
  std::map<DeviceId, DeviceId> peer_of;
  const auto pairs_up = [&](DeviceId a, DeviceId b) {
    return peer_of.try_emplace(a, b).first->second == b;
  };
  for (const LinkId id : network.links) {
    const DeviceId a = fabric.links[id].a.device;
    const DeviceId b = fabric.links[id].b.device;
    if (!fabric.rises(upward(id)) &&
        (root_of(tree, a) != root_of(tree, b) || !pairs_up(a, b) || !pairs_up(b, a))) {
      return true;
    }
  }
  return false;
}

void label_blocks(Fabric& fabric, Network& network, const CutTree& tree) {
  std::map<int, std::map<CutId, int>> blocks_by_tier;
  for (const DeviceId id : network.switches) {
    auto& blocks = blocks_by_tier[fabric.devices[id].tier];
    fabric.devices[id].block =
        blocks.try_emplace(tree.cut_of[id], static_cast<int>(blocks.size())).first->second;
  }
  if (network.tiers.size() < 3) {
    return;
  }
  const auto& pods = blocks_by_tier[2];
  network.pods = std::max(static_cast<int>(pods.size()) / network.planes, 1);
  for (const DeviceId id : network.switches) {
    const CutId own = tree.cut_of[id];
    if (const auto pod = pods.find(fabric.devices[id].tier == 1 ? tree.cuts[own].parent : own);
        pod != pods.end()) {
      fabric.devices[id].pod = pod->second % network.pods;
    }
  }
}

void label_leaves(Fabric& fabric, const Network& network) {
  std::map<DeviceId, std::set<int>> rails;
  for (const NicId nic : network.nics) {
    for (const LinkId id : fabric.nics[nic].links) {
      const Link& link = fabric.links[id];
      if (fabric.server_ids().contains(link.a.device)) {
        rails[link.b.device].insert(link.a.port);
        fabric.devices[link.b.device].plane = link.a.leg;
      }
    }
  }
  for (const auto& [leaf, carried] : rails) {
    fabric.devices[leaf].rail =
        std::ssize(carried) < network.nics_per_server ? *carried.begin() : kNoLabel;
  }
}

// A stripe is the servers that share their first leaf.
void label_servers(Fabric& fabric) {
  std::map<DeviceId, int> stripes;
  for (const DeviceId server : fabric.server_ids()) {
    const DeviceId leaf = fabric.head(fabric.arcs_from(server).front()).device;
    fabric.devices[server].group =
        stripes.try_emplace(leaf, static_cast<int>(stripes.size())).first->second;
    fabric.devices[server].pod = fabric.devices[leaf].pod;
  }
}

void state_oversubscription(const Fabric& fabric, Network& network) {
  std::vector<BitRate> above(network.tiers.size() + 1);
  for (const LinkId id : network.links) {
    if (fabric.rises(upward(id))) {
      above[fabric.devices[fabric.links[id].a.device].tier] += fabric.links[id].speed;
    }
  }
  for (std::size_t tier = 1; tier < network.tiers.size(); ++tier) {
    network.tiers[tier - 1].full_oversubscription = above[tier - 1] / above[tier];
  }
}

}  // namespace

void infer_labels(Fabric& fabric, NetworkId id) {
  fabric.index_links();
  Network& network = fabric.networks[id];
  const CutTree tree = find_cuts(fabric, id);
  label_leaves(fabric, network);
  state_oversubscription(fabric, network);
  network.planes = 1;
  if (needs_sideways_links(fabric, network, tree)) {
    network.routing = RoutingRule::shortest_path;
  } else {
    // The first server shows whether a NIC's links, and the NICs, lead to separate fabrics.
    const auto nics = fabric.nics_of(DeviceId{0}, id);
    const auto fabric_of = [&](LinkId link) { return root_of(tree, fabric.links[link].b.device); };
    const auto first = fabric.nics[nics.first].links;
    const auto last = fabric.nics[nics[nics.size() - 1]].links;
    network.planes =
        fabric_of(first.first) == fabric_of(first[first.size() - 1]) ? 1 : network.links_per_nic;
    network.cross_rail = fabric_of(first.first) == fabric_of(last.first) ? CrossRail::allowed
                                                                         : CrossRail::impossible;
    label_blocks(fabric, network, tree);
  }
  if (id == kBackend) {
    label_servers(fabric);
  }
}

}  // namespace railfab
