#include <fmt/core.h>

#include <map>
#include <set>

#include "core/text.h"
#include "model/topology/builders.h"
#include "model/topology/clos_sizing.h"

namespace railfab {
namespace {

struct Coordinates {
  int plane;
  int stripe;
  int rail_group;
};

struct Block {
  /// Of any leaf in it.
  Coordinates leaf;
  DeviceId first_switch;
  int host_links = 0;
};

/// The blocks of one tier that hold a server, by number.
using Blocks = std::map<int, Block>;

class ClosBuilder {
 public:
  explicit ClosBuilder(NetworkDraft& draft)
      : draft_(draft),
        layout_(size_clos(draft.spec, draft.servers.max_count)),
        stripes_(layout_.stripes_for(draft.servers.max_count.value + node_slots(draft.spec))) {}

  void build() {
    describe_network();
    warn_of_surprises();
    std::vector<Blocks> blocks = occupied_blocks(draft_.servers.count.value);
    for (int tier = 1; tier <= top(); ++tier) {
      add_switches(tier, blocks[tier - 1]);
    }
    draft_.add_nodes();
    plug_in_hosts(blocks.front());
    for (int tier = 1; tier < top(); ++tier) {
      for (const auto& [number, block] : blocks[tier - 1]) {
        cable_up(tier, block, blocks[tier].at(block_number(tier + 1, block.leaf)));
      }
    }
    draft_.network().pods = has_pods() ? pod_count(blocks[1]) : 1;
    state_full_growth(occupied_blocks(draft_.servers.max_count.value));
  }

 private:
  const ClosTier& at(int tier) const { return layout_.tiers[tier - 1]; }
  int top() const { return static_cast<int>(layout_.tiers.size()); }
  bool has_pods() const { return layout_.inner_tiers > 2; }
  int pod_of(int stripe) const { return static_cast<int>(stripe / at(2).stripes); }
  int pod_count(const Blocks& spine_blocks) const {
    std::set<int> pods;
    for (const auto& [number, block] : spine_blocks) {
      pods.insert(pod_of(block.leaf.stripe));
    }
    return static_cast<int>(pods.size());
  }

  int block_number(int tier, Coordinates leaf) const {
    const ClosTier& span = at(tier);
    const auto runs = divide_up<std::int64_t>(stripes_, span.stripes);
    const auto run = leaf.plane / span.planes * runs + leaf.stripe / span.stripes;
    return static_cast<int>(run * (layout_.rail_groups / span.rail_groups) +
                            leaf.rail_group / span.rail_groups);
  }

  std::int64_t switches_per_block(int tier) const {
    // The clamp only keeps an absurd layout from overflowing before it is refused.
    return tier == 1 ? 1 : std::min(switches_per_block(tier - 1) * at(tier).fan, kMostLinks);
  }

  std::int64_t slots(int tier) const {
    const Coordinates last{layout_.planes - 1, stripes_ - 1, layout_.rail_groups - 1};
    return (block_number(tier, last) + 1) * switches_per_block(tier);
  }

  void describe_network() {
    Network& network = draft_.network();
    std::int64_t switches = 0;
    auto links = std::int64_t{draft_.servers.max_count.value + node_slots(draft_.spec)} *
                 network.nics_per_server * layout_.planes;
    for (int tier = 1; tier <= std::ssize(layout_.tiers); ++tier) {
      network.tiers.push_back({at(tier).role, draft_.spec.switch_at(tier),
                               static_cast<int>(slots(tier)), 0, at(tier).reach});
      switches += slots(tier);
      links += slots(tier) * at(tier).ports.up.links;
    }
    draft_.expect(switches, links);
    network.routing = RoutingRule::up_down;
    if (draft_.spec.topology.value == Topology::rail_only && layout_.rail_groups > 1) {
      network.cross_rail = draft_.spec.clos.thin_spine ? CrossRail::avoided : CrossRail::impossible;
    }
    network.host_links_per_leaf = at(1).ports.down.links;
  }

  void warn_of_surprises() {
    const NetworkSpec& spec = draft_.spec;
    const auto warn = [&](const char* code, Position where, std::string cause, std::string fix) {
      draft_.warnings.push_back({code, std::move(where), std::move(cause), std::move(fix)});
    };
    const int downlinks = at(1).ports.down.links;
    const int rails = layout_.rails_per_leaf;
    if (stripes_ > 1 && downlinks > rails && downlinks % rails != 0) {
      warn("split_server", spec.topology.where,
           fmt::format("a leaf's {} downlinks are no whole number of servers, so some servers "
                       "span two leaves",
                       downlinks),
           fmt::format("set 'servers_per_leaf: {}' to keep them whole", downlinks / rails));
    }
    if (layout_.inner_tiers > 1 && at(2).fan == 1 &&
        spec.clos.spines.value + spec.clos.min_spines.value == 0) {
      warn("single_spine", spec.where, "each leaf has one uplink, so one failure cuts it off",
           "lower the oversubscription");
    }
    const std::size_t with_uplinks = layout_.inner_tiers - 1;
    if (with_uplinks > 0 && spec.clos.oversubscription.size() > with_uplinks) {
      warn("unused_ratio", spec.clos.oversubscription[with_uplinks].where,
           fmt::format("tier {} is the top, so its oversubscription is not used", with_uplinks + 1),
           "set 'tiers' for another tier above it");
    }
  }

  // For each link of the NIC at a position: its leaf, and the downlink there.
  template <class Visit>
  void for_each_link(int position, Visit visit) const {
    const int rail = position % draft_.spec.nics.value;
    const auto [stripe, downlink] = layout_.place(position / draft_.spec.nics.value, rail);
    for (int plane = 0; plane < layout_.planes; ++plane) {
      visit(Coordinates{plane, stripe, rail / layout_.rails_per_leaf}, downlink);
    }
  }

  std::vector<Blocks> occupied_blocks(int servers) const {
    std::vector<Blocks> blocks(top());
    draft_.for_each_nic(servers, [&](DeviceId /*host*/, int /*rail*/, int position) {
      for_each_link(position, [&](Coordinates leaf, int /*downlink*/) {
        ++blocks[0].try_emplace(block_number(1, leaf), Block{leaf}).first->second.host_links;
      });
    });
    for (int tier = 2; tier <= top(); ++tier) {
      for (const auto& [number, block] : blocks[tier - 2]) {
        blocks[tier - 1].emplace(block_number(tier, block.leaf), block);
      }
    }
    return blocks;
  }

  void state_full_growth(const std::vector<Blocks>& blocks) {
    BitRate down;
    for (const auto& [number, leaf] : blocks.front()) {
      down += at(1).ports.down.speed * leaf.host_links;
    }
    for (int tier = 1; tier < top(); ++tier) {
      const PortGroup& up = at(tier).ports.up;
      const BitRate rising =
          up.speed * up.links * switches_per_block(tier) * std::ssize(blocks[tier - 1]);
      draft_.network().tiers[tier - 1].full_oversubscription = std::exchange(down, rising) / rising;
    }
  }

  // Of the zone or site that spans so many stripes, if the block lies within one.
  int place_label(int tier, Coordinates leaf, std::int64_t stripes) const {
    return at(tier).stripes <= stripes ? static_cast<int>(leaf.stripe / stripes) : kNoLabel;
  }

  Device labels(int tier, Coordinates leaf) const {
    const ClosTier& span = at(tier);
    const int first_group = leaf.rail_group / span.rail_groups * span.rail_groups;
    return {
        .tier = tier,
        .block = block_number(tier, leaf),
        .plane = span.planes == 1 ? leaf.plane : kNoLabel,
        .site = draft_.spec.clos.sites ? place_label(tier, leaf, at(top() - 1).stripes) : kNoLabel,
        .zone = place_label(tier, leaf, layout_.stripes_per_zone),
        .pod = tier <= 2 && has_pods() ? pod_of(leaf.stripe) : kNoLabel,
        .group = tier == 1 ? leaf.stripe : kNoLabel,
        .rail = span.rail_groups < layout_.rail_groups ? first_group * layout_.rails_per_leaf
                                                       : kNoLabel,
    };
  }

  void add_switches(int tier, Blocks& blocks) {
    const auto count = static_cast<int>(switches_per_block(tier));
    for (auto& [number, block] : blocks) {
      block.first_switch = draft_.fabric.devices.next_id();
      Device device = labels(tier, block.leaf);
      for (int i = 0; i < count; ++i) {
        device.slot = number * count + i;
        draft_.add_switch(device);
      }
    }
  }

  void plug_in_hosts(const Blocks& leaves) {
    Fabric& fabric = draft_.fabric;
    std::vector<Endpoint> ports;
    draft_.for_each_nic(fabric.servers.count, [&](DeviceId host, int rail, int position) {
      ports.clear();
      for_each_link(position, [&](Coordinates leaf, int downlink) {
        ports.push_back(
            at(1).ports.down.endpoint(leaves.at(block_number(1, leaf)).first_switch, downlink));
      });
      draft_.add_nic(host, rail, ports);
    });
  }

  // The place of a block among those that share its parent.
  int ordinal(int tier, Coordinates leaf) const {
    const ClosTier& own = at(tier);
    const ClosTier& parent = at(tier + 1);
    const auto run = leaf.stripe % parent.stripes / own.stripes;
    const auto in_plane =
        run * (parent.planes / own.planes) + leaf.plane % parent.planes / own.planes;
    return static_cast<int>(in_plane * (parent.rail_groups / own.rail_groups) +
                            leaf.rail_group % parent.rail_groups / own.rail_groups);
  }

  void cable_up(int tier, const Block& block, const Block& parent) {
    const PortGroup& up = at(tier).ports.up;
    const PortGroup& down = at(tier + 1).ports.down;
    const int fan = at(tier + 1).fan;
    const int parallel = up.links / fan;
    const int first_downlink = ordinal(tier, block.leaf) * parallel;
    for (int i = 0; i < switches_per_block(tier); ++i) {
      const auto lower = id_at<DeviceId>(index_of(block.first_switch) + i);
      for (int link = 0; link < up.links; ++link) {
        const auto upper =
            id_at<DeviceId>(index_of(parent.first_switch) + i * fan + link / parallel);
        draft_.fabric.links.add({up.endpoint(lower, link),
                                 down.endpoint(upper, first_downlink + link % parallel), up.speed});
      }
    }
  }

  NetworkDraft& draft_;
  const ClosLayout layout_;
  /// At `servers.max_count`.
  const int stripes_;
};

}  // namespace

void add_clos(NetworkDraft& draft) { ClosBuilder(draft).build(); }

}  // namespace railfab
