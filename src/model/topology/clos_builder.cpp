#include "model/topology/clos_builder.h"

#include <fmt/core.h>

#include <map>

#include "core/text.h"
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
};

/// The blocks of one tier that hold a server, by number.
using Blocks = std::map<int, Block>;

class ClosBuilder {
 public:
  explicit ClosBuilder(NetworkDraft& draft)
      : draft_(draft),
        layout_(size_clos(draft.spec, draft.servers.max_count)),
        stripes_(layout_.stripes_for(draft.servers.max_count.value)) {}

  void build() {
    describe_network();
    warn_of_surprises();
    Blocks blocks = occupied_leaves();
    add_switches(1, blocks);
    plug_in_servers(blocks);
    for (int tier = 2; tier <= std::ssize(layout_.tiers); ++tier) {
      Blocks above;
      for (const auto& [number, block] : blocks) {
        above.emplace(block_number(tier, block.leaf), block);
      }
      add_switches(tier, above);
      for (const auto& [number, block] : blocks) {
        cable_up(tier - 1, block, above.at(block_number(tier, block.leaf)));
      }
      draft_.network().pods = tier == 2 && has_pods() ? pod_count(above) : draft_.network().pods;
      blocks = std::move(above);
    }
  }

 private:
  const ClosTier& at(int tier) const { return layout_.tiers[tier - 1]; }
  bool has_pods() const { return layout_.tiers.size() > 2; }
  int pod_of(int stripe) const { return static_cast<int>(stripe / at(2).stripes); }
  int pod_count(const Blocks& spine_blocks) const {
    return pod_of(spine_blocks.rbegin()->second.leaf.stripe) + 1;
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
    auto links =
        std::int64_t{draft_.servers.max_count.value} * network.nics_per_server * layout_.planes;
    for (int tier = 1; tier <= std::ssize(layout_.tiers); ++tier) {
      network.tiers.push_back(
          {at(tier).role, draft_.spec.switch_at(tier), static_cast<int>(slots(tier))});
      switches += slots(tier);
      links += slots(tier) * at(tier).ports.up.links;
    }
    draft_.expect(switches, links);
    network.routing = RoutingRule::up_down;
    network.planes = layout_.planes;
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
    if (layout_.tiers.size() > 1 && at(2).fan == 1 &&
        spec.spines.value + spec.min_spines.value == 0) {
      warn("single_spine", spec.where, "each leaf has one uplink, so one failure cuts it off",
           "lower the oversubscription");
    }
    const auto with_uplinks = layout_.tiers.size() - 1;
    if (with_uplinks > 0 && spec.oversubscription.size() > with_uplinks) {
      warn("unused_ratio", spec.oversubscription[with_uplinks].where,
           fmt::format("tier {} is the top, so its oversubscription is not used", with_uplinks + 1),
           "set 'tiers' for another tier above it");
    }
  }

  Blocks occupied_leaves() const {
    Blocks leaves;
    for (int server = 0; server < draft_.servers.count.value; ++server) {
      for (int rail = 0; rail < draft_.spec.nics.value; ++rail) {
        for (int plane = 0; plane < layout_.planes; ++plane) {
          const Coordinates leaf{plane, layout_.place(server, rail).stripe,
                                 rail / layout_.rails_per_leaf};
          leaves.try_emplace(block_number(1, leaf), Block{leaf});
        }
      }
    }
    return leaves;
  }

  Device labels(int tier, Coordinates leaf) const {
    const ClosTier& span = at(tier);
    const int first_group = leaf.rail_group / span.rail_groups * span.rail_groups;
    return {
        .tier = tier,
        .block = block_number(tier, leaf),
        .plane = span.planes == 1 ? leaf.plane : kNoLabel,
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

  void plug_in_servers(const Blocks& leaves) {
    Fabric& fabric = draft_.fabric;
    std::vector<Endpoint> ports(layout_.planes);
    for (const DeviceId server : fabric.server_ids()) {
      for (int rail = 0; rail < draft_.spec.nics.value; ++rail) {
        const auto [stripe, downlink] = layout_.place(fabric.devices[server].slot, rail);
        for (int plane = 0; plane < layout_.planes; ++plane) {
          const Block& leaf =
              leaves.at(block_number(1, {plane, stripe, rail / layout_.rails_per_leaf}));
          ports[plane] = at(1).ports.down.endpoint(leaf.first_switch, downlink);
        }
        draft_.add_nic(server, rail, ports);
        if (rail == 0) {
          fabric.devices[server].pod = fabric.devices[ports[0].device].pod;
          fabric.devices[server].group = stripe;
        }
      }
    }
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
