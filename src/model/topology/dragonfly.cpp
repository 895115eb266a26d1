// Groups of switches, each pair of groups joined directly (Kim, Dally, Scott and Abts, ISCA 2008).
// A group is a full mesh, or a two-tier Clos whose spines hold the global links (Dragonfly+).
#include <fmt/core.h>

#include <map>

#include "core/text.h"
#include "model/topology/builders.h"
#include "model/topology/ports.h"

namespace railfab {
namespace {

struct DragonflyLayout {
  /// Leaves in a group; a Clos group has as many spines.
  int width = 0;
  /// Links from a leaf to each switch that it reaches within the group.
  int parallel = 1;
  PortGroup hosts;
  PortGroup local;
  PortGroup spine_local;
  /// Of a leaf, or in a Clos group of a spine.
  PortGroup global;
  int groups = 0;
  int links_per_pair = 0;
  /// Global ports of each group that are left over, and go to its nearest neighbours.
  int extra_links = 0;
};

int given_or(const Located<int>& key, int otherwise) {
  return key.value > 0 ? key.value : otherwise;
}

void require_ports(const NetworkSpec& spec, int tier, const PortGroup& last,
                   std::string_view uses) {
  const int needed = last.first_port + last.ports();
  if (needed > usable_ports(spec.switch_at(tier))) {
    throw InfeasibleError(
        {.where = spec.switch_at(tier).where,
         .cause = fmt::format("{} take {} ports, and the switch has {}", uses, needed,
                              usable_ports(spec.switch_at(tier))),
         .fix = "lower dragonfly.nics_per_switch, switches_per_group or global_links"});
  }
}

// By default the balanced form: a quarter of the ports to hosts, half local, a quarter global.
void size_mesh_group(const NetworkSpec& spec, DragonflyLayout& layout) {
  const SwitchSpec& model = spec.switch_at(1);
  const int quarter = std::max((usable_ports(model) + 1) / 4, 1);
  layout.hosts.links = given_or(spec.dragonfly.nics_per_switch, quarter * layout.hosts.legs);
  const int left = usable_ports(model) - layout.hosts.ports();
  layout.width = given_or(
      spec.dragonfly.switches_per_group,
      std::clamp(left + 1 - given_or(spec.dragonfly.global_links, quarter), 1, 2 * quarter));
  layout.local = {model.speed.value, 1, layout.hosts.ports(), layout.width - 1};
  layout.global = {
      model.speed.value, 1, layout.hosts.ports() + layout.width - 1,
      given_or(spec.dragonfly.global_links, std::clamp(left - layout.width + 1, 1, quarter))};
  require_ports(spec, 1, layout.global,
                fmt::format("{}, {} local and {} global links", counted(layout.hosts.links, "NIC"),
                            layout.local.links, layout.global.links));
}

// By default, half of each switch's ports down and half up.
void size_clos_group(const NetworkSpec& spec, DragonflyLayout& layout) {
  const SwitchSpec& leaf = spec.switch_at(1);
  const SwitchSpec& spine = spec.switch_at(2);
  const BitRate speed = std::min(leaf.speed.value, spine.speed.value);
  layout.hosts.links =
      given_or(spec.dragonfly.nics_per_switch, usable_ports(leaf) / 2 * layout.hosts.legs);
  const int uplinks = std::max(std::min({usable_ports(leaf) - layout.hosts.ports(),
                                         layout.hosts.ports(), usable_ports(spine) / 2}),
                               1);
  layout.width = given_or(spec.dragonfly.switches_per_group, uplinks);
  layout.parallel = std::max(uplinks / layout.width, 1);
  const int local = layout.width * layout.parallel;
  layout.local = {speed, 1, layout.hosts.ports(), local};
  layout.spine_local = {speed, 1, 0, local};
  layout.global = {spine.speed.value, 1, local, given_or(spec.dragonfly.global_links, local)};
  require_ports(spec, 1, layout.local,
                fmt::format("{} and {} uplinks", counted(layout.hosts.links, "NIC"), local));
  require_ports(spec, 2, layout.global,
                fmt::format("{} local and {} global links", local, layout.global.links));
}

DragonflyLayout size_dragonfly(const NetworkSpec& spec, const Located<int>& servers) {
  DragonflyLayout layout{.hosts = port_group(spec.switch_at(1), spec.nic_speed.value)};
  (spec.dragonfly.has_clos_groups ? size_clos_group : size_mesh_group)(spec, layout);
  const auto nics_per_group = std::int64_t{layout.width} * layout.hosts.links;
  const auto nics = std::int64_t{servers.value + node_slots(spec)} * spec.nics.value;
  layout.groups = static_cast<int>(divide_up(nics, nics_per_group));
  const int global_ports = layout.width * layout.global.links;
  const int most_groups = global_ports / given_or(spec.dragonfly.links_per_pair, 1) + 1;
  if (layout.groups > most_groups) {
    const auto most = most_groups * nics_per_group / spec.nics.value - node_slots(spec);
    throw InfeasibleError(
        {.where = servers.where,
         .cause = fmt::format("{} need {}, and a group's {} global links reach only {} others",
                              counted(servers.value, "server"), counted(layout.groups, "group"),
                              global_ports, most_groups - 1),
         .fix = "use " + (most > 0 ? "at most " + counted(most, "server") + ", " : "") +
                "larger groups or larger switches"});
  }
  if (layout.groups > 1) {
    layout.links_per_pair =
        given_or(spec.dragonfly.links_per_pair, global_ports / (layout.groups - 1));
    layout.extra_links =
        spec.dragonfly.links_per_pair.value > 0 ? 0 : global_ports % (layout.groups - 1);
  }
  return layout;
}

class DragonflyBuilder {
 public:
  explicit DragonflyBuilder(NetworkDraft& draft)
      : draft_(draft),
        layout_(size_dragonfly(draft.spec, draft.servers.max_count)),
        tiers_(draft.spec.dragonfly.has_clos_groups ? 2 : 1) {}

  void build() {
    describe_network();
    const int nics_per_group = layout_.width * layout_.hosts.links;
    draft_.for_each_nic(draft_.servers.count.value,
                        [&](DeviceId /*host*/, int /*rail*/, int position) {
                          place_of_group_.try_emplace(position / nics_per_group,
                                                      static_cast<int>(place_of_group_.size()));
                        });
    for (int tier = 1; tier <= tiers_; ++tier) {
      for (const auto& [group, place] : place_of_group_) {
        for (int slot = group * layout_.width; slot < (group + 1) * layout_.width; ++slot) {
          draft_.add_switch({.tier = tier, .slot = slot, .block = slot, .group = group});
        }
      }
    }
    draft_.add_nodes();
    draft_.for_each_nic(draft_.servers.count.value, [&](DeviceId host, int rail, int position) {
      const DeviceId leaf =
          switch_at(1, position / nics_per_group, position / layout_.hosts.links % layout_.width);
      draft_.add_nic(host, rail,
                     std::array{layout_.hosts.endpoint(leaf, position % layout_.hosts.links)});
    });
    for (const auto& [group, place] : place_of_group_) {
      cable_group(group);
      cable_to_later_groups(group);
    }
    warn_of_small_size();
  }

 private:
  void describe_network() {
    const auto slots = std::int64_t{layout_.groups} * layout_.width;
    draft_.expect(slots * tiers_,
                  slots * (layout_.hosts.links + layout_.local.links + layout_.global.links));
    Network& network = draft_.network();
    for (int tier = 1; tier <= tiers_; ++tier) {
      network.tiers.push_back(
          {tier_role(tier), draft_.spec.switch_at(tier), static_cast<int>(slots)});
    }
    if (tiers_ == 2) {
      const auto nics = std::int64_t{draft_.servers.max_count.value} * network.nics_per_server +
                        node_nics(draft_.spec);
      network.tiers[0].full_oversubscription =
          (layout_.hosts.speed * nics) / (layout_.local.speed * layout_.local.links * slots);
    }
    network.routing = RoutingRule::between_groups;
    network.valiant = draft_.spec.dragonfly.valiant;
    network.host_links_per_leaf = layout_.hosts.links;
  }

  void warn_of_small_size() {
    const NetworkSpec& spec = draft_.spec;
    const int needed = divide_up(
        (draft_.servers.max_count.value + node_slots(spec)) * spec.nics.value, layout_.hosts.links);
    if (needed < layout_.width && spec.dragonfly.switches_per_group.value == 0) {
      draft_.warnings.push_back(
          {"empty_switches", spec.topology.where,
           fmt::format("the servers fill {} of one group's {} leaves", needed, layout_.width),
           fmt::format("set dragonfly.switches_per_group to {} or fewer", needed)});
    }
    if (spec.dragonfly.valiant && place_of_group_.size() < 3) {
      draft_.warnings.push_back({"unused_key", spec.topology.where,
                                 "Valiant routing needs a third group, so routes are minimal"});
    }
  }

  DeviceId switch_at(int tier, int group, int index) const {
    const auto place = (tier - 1) * place_of_group_.size() + place_of_group_.at(group);
    return draft_.network().switches[place * layout_.width + index];
  }

  void cable_group(int group) {
    auto& links = draft_.fabric.links;
    const int parallel = layout_.parallel;
    for (int i = 0; i < layout_.width; ++i) {
      const DeviceId leaf = switch_at(1, group, i);
      for (int link = tiers_ == 1 ? i : 0; link < layout_.local.links; ++link) {
        // In a mesh, a switch's local links skip itself.
        const Endpoint peer =
            tiers_ == 1 ? layout_.local.endpoint(switch_at(1, group, link + 1), i)
                        : layout_.spine_local.endpoint(switch_at(2, group, link / parallel),
                                                       i * parallel + link % parallel);
        links.add({layout_.local.endpoint(leaf, link), peer, layout_.local.speed});
      }
    }
  }

  // A group's global ports are dealt round its switches, so parallel links leave by different ones.
  Endpoint global_port(int group, int port) const {
    return layout_.global.endpoint(switch_at(tiers_, group, port % layout_.width),
                                   port / layout_.width);
  }

  void cable_to_later_groups(int group) {
    const int groups = layout_.groups;
    const int each = layout_.links_per_pair;
    const auto cable = [&](int offset, int own_port, int peer_port) {
      if (place_of_group_.contains(group + offset)) {
        draft_.fabric.links.add({global_port(group, own_port),
                                 global_port(group + offset, peer_port), layout_.global.speed});
      }
    };
    const int first_extra = each * (groups - 1);
    for (int offset = 1; group + offset < groups; ++offset) {
      const int back = groups - offset;
      for (int i = 0; i < each; ++i) {
        cable(offset, (offset - 1) * each + i, (back - 1) * each + i);
      }
      // Extra ports pair up as the nth group ahead and the nth behind; an odd one goes opposite.
      if (const int near = std::min(offset, back); 2 * near <= layout_.extra_links) {
        const int ahead = first_extra + 2 * (near - 1);
        cable(offset, ahead + (offset == near ? 0 : 1), ahead + (offset == near ? 1 : 0));
      } else if (offset == back && layout_.extra_links % 2 == 1) {
        cable(offset, first_extra + layout_.extra_links - 1, first_extra + layout_.extra_links - 1);
      }
    }
  }

  NetworkDraft& draft_;
  const DragonflyLayout layout_;
  const int tiers_;
  /// The groups that hold a host, and their order.
  std::map<int, int> place_of_group_;
};

}  // namespace

void add_dragonfly(NetworkDraft& draft) { DragonflyBuilder(draft).build(); }

}  // namespace railfab
