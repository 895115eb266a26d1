#include "model/topology/clos_fit.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/text.h"
#include "model/topology/network_draft.h"

namespace railfab {
namespace {

constexpr int kDefaultMinSpines = 2;
template <class T>
const Located<T>* given_for(int tier, const std::vector<Located<T>>& list) {
  return tier <= std::ssize(list) ? &list[tier - 1] : nullptr;
}

std::vector<int> divisors(int number) {
  std::vector<int> found;
  for (int divisor = 1; divisor <= number; ++divisor) {
    if (number % divisor == 0) {
      found.push_back(divisor);
    }
  }
  return found;
}

std::string list_divisors(int number) {
  std::vector<std::string> names;
  for (const int divisor : divisors(number)) {
    names.push_back(std::to_string(divisor));
  }
  return alternatives(names);
}

/// What a tier above the inner ones joins.
struct Join {
  enum class Of { rails, planes, places };
  Of of;
  const JoinSpec& spec;
  /// Null: named like an inner tier.
  const char* role;
};

std::vector<Join> joins_of(const ClosSpec& clos) {
  std::vector<Join> joins;
  const auto add = [&](const std::optional<JoinSpec>& spec, Join::Of of, const char* role) {
    if (spec) {
      joins.push_back({of, *spec, role});
    }
  };
  add(clos.thin_spine, Join::Of::rails, nullptr);
  add(clos.super_spines, Join::Of::planes, "superspine");
  add(clos.zones, Join::Of::places, "interzone");
  add(clos.sites, Join::Of::places, "intersite");
  return joins;
}

class ClosFitter {
 public:
  ClosFitter(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice)
      : spec_(spec),
        where_(servers.where),
        choice_(choice),
        joins_(joins_of(spec.clos)),
        top_(choice.tiers + static_cast<int>(joins_.size())),
        servers_(servers.value + node_slots(spec)) {
    for (const Join& join : joins_) {
      servers_ = divide_up(servers_, join.spec.count);
    }
  }

  ClosLayout fit() {
    group_rails();
    add_leaves();
    for (int tier = 2; tier < choice_.tiers; ++tier) {
      add_middle_tier(tier);
    }
    if (choice_.tiers > 1) {
      add_closing_tier(choice_.tiers);
    }
    layout_.inner_tiers = choice_.tiers;
    for (const Join& join : joins_) {
      add_join(join);
    }
    return std::move(layout_);
  }

 private:
  [[noreturn]] void too_small(std::string cause) const {
    throw DoesNotFit({.where = where_, .cause = std::move(cause)});
  }

  void group_rails() {
    const auto& [asked, where] = spec_.clos.rails_per_leaf;
    const int nics = spec_.nics.value;
    const bool fat_tree = spec_.topology.value == Topology::fat_tree;
    if (asked > 0 && (fat_tree ? asked != nics : nics % asked != 0)) {
      throw InputError(
          {.where = where,
           .cause = fat_tree ? "a fat-tree puts all of a server's rails on one leaf"
                             : fmt::format("rails_per_leaf is {}, but {} a server "
                                           "make {}",
                                           asked, counted(nics, "NIC"), counted(nics, "rail")),
           .fix = fat_tree ? "remove rails_per_leaf, or use topology: rail-optimized"
                           : "set it to " + list_divisors(nics)});
    }
    const int usual = fat_tree || (choice_.tiers == 1 && !is_rail_only()) ? nics : 1;
    layout_.rails_per_leaf = asked > 0 ? asked : usual;
    layout_.rail_groups = nics / layout_.rails_per_leaf;
    layout_.planes = spec_.links_per_nic();
  }

  bool is_rail_only() const { return spec_.topology.value == Topology::rail_only; }
  bool is_dual_homed() const { return spec_.nic_ports.value > 1; }

  // Of the links above a tier; above tier 0 are the NICs' links.
  BitRate link_speed(int tier) const {
    if (tier == 0 || choice_.broken_out) {
      return spec_.nic_speed.value / layout_.planes;
    }
    if (spec_.clos.uplink_speed.value != BitRate{}) {
      return spec_.clos.uplink_speed.value;
    }
    return std::min(spec_.switch_at(tier).speed.value, spec_.switch_at(tier + 1).speed.value);
  }

  PortPlan plan_ports(int tier, int fixed_downlinks) const {
    const SwitchSpec& model = spec_.switch_at(tier);
    PortPlan plan{.down = port_group(model, link_speed(tier - 1))};
    if (tier == top_) {
      plan.down.links = usable_ports(model) * plan.down.legs;
      return plan;
    }
    plan.up = port_group(model, link_speed(tier));
    const auto* ratio = tier < choice_.tiers ? given_for(tier, spec_.clos.oversubscription)
                                             : &joins_[tier - choice_.tiers].spec.oversubscription;
    const auto* uplinks = given_for(tier, spec_.clos.uplinks);
    if (fixed_downlinks == 0 && !uplinks) {
      split_by_ratio(plan, model, ratio ? *ratio : Located<Ratio>{{}, model.where});
    } else {
      plan.down.links = fixed_downlinks;
      plan.up.links = uplinks ? uplinks->value : 0;
      complete_ports(plan, model, ratio,
                     uplinks ? uplinks->where : spec_.clos.servers_per_leaf.where);
    }
    plan.up.first_port = plan.down.ports();
    return plan;
  }

  // One side's count is fixed; the other follows the ratio, or else takes the ports left.
  static void complete_ports(PortPlan& plan, const SwitchSpec& model, const Located<Ratio>* ratio,
                             const Position& where) {
    const int spare = usable_ports(model) - plan.down.ports() - plan.up.ports();
    const Ratio wanted = ratio ? ratio->value : Ratio{};
    const double down_per_up = static_cast<double>(wanted.down) / static_cast<double>(wanted.up) *
                               (plan.up.speed / plan.down.speed);
    const auto whole = [](double links) { return static_cast<int>(std::clamp(links, 1.0, 1e9)); };
    if (plan.up.links == 0) {
      plan.up.links = whole(std::ceil(plan.down.links / down_per_up - 1e-9));
      plan.up.links = ratio ? plan.up.links : whole(std::min(plan.up.links, spare * plan.up.legs));
    } else if (plan.down.links == 0) {
      plan.down.links = whole(ratio ? plan.up.links * down_per_up + 1e-9 : spare * plan.down.legs);
    }
    const int ports = plan.down.ports() + plan.up.ports();
    if (ports > usable_ports(model)) {
      throw InfeasibleError(
          {.where = where,
           .cause = fmt::format("{} and {} take {} ports, and the switch has {}",
                                counted(plan.down.links, "downlink"),
                                counted(plan.up.links, "uplink"), ports, usable_ports(model)),
           .fix = "lower servers_per_leaf or uplinks, or change oversubscription"});
    }
  }

  void add_leaves() {
    const int rails = layout_.rails_per_leaf;
    const int fixed = spec_.clos.servers_per_leaf.value * rails;
    PortPlan ports = plan_ports(1, fixed);
    ports.down.links = fixed > 0 ? std::min(fixed, ports.down.links) : ports.down.links;
    if (spec_.topology.value != Topology::fat_tree) {
      if (ports.down.links < rails) {
        too_small(fmt::format("a leaf has {} for one server's {}",
                              counted(ports.down.links, "downlink"), counted(rails, "NIC")));
      }
      ports.down.links -= ports.down.links % rails;
    }
    layout_.tiers.push_back({tier_role(1), ports});
    if (choice_.tiers > 1) {
      return;
    }
    if (is_dual_homed() || (layout_.rail_groups > 1 && !is_rail_only())) {
      too_small("leaves that share a server need a tier above to join them");
    }
    if (stripes() > 1) {
      too_small(fmt::format("one switch takes {}, and the servers have {}",
                            counted(ports.down.links, "NIC link"),
                            with_commas(std::int64_t{servers_} * rails)));
    }
  }

  int stripes() const { return layout_.stripes_for(servers_); }

  int rail_groups_at(int tier) const {
    const auto& [rails, where] = spec_.clos.rails_per_pod;
    if (is_rail_only()) {
      return 1;
    }
    if (tier > 2 || rails == 0) {
      return layout_.rail_groups;
    }
    if (choice_.tiers < 3 || rails % layout_.rails_per_leaf != 0 || spec_.nics.value % rails != 0) {
      throw InputError({.where = where,
                        .cause = choice_.tiers < 3
                                     ? "pods need three tiers"
                                     : fmt::format("pods of {} do not fit the leaves' rails",
                                                   counted(rails, "rail")),
                        .fix = "use three tiers, and a divisor of servers.nics that is a multiple "
                               "of rails_per_leaf"});
    }
    return rails / layout_.rails_per_leaf;
  }

  ClosTier start_tier(int tier) const {
    return {.role = tier_role(tier),
            .ports = plan_ports(tier, 0),
            .rail_groups = rail_groups_at(tier),
            .planes = is_dual_homed() ? layout_.planes : 1};
  }

  // The blocks below that one more run of stripes brings into a block of this tier.
  int blocks_per_run(const ClosTier& tier) const {
    const ClosTier& below = layout_.tiers.back();
    return tier.rail_groups / below.rail_groups * (tier.planes / below.planes);
  }

  int fixed_spines(int least) const {
    const auto& [spines, where] = spec_.clos.spines;
    const int uplinks = layout_.tiers.back().ports.up.links;
    if (uplinks % spines != 0 || spines < least) {
      throw WrongSpines(
          {.where = where,
           .cause =
               spines < least
                   ? fmt::format("spines is {}, and the leaves need at least {}", spines, least)
                   : fmt::format("a leaf's {} cannot be shared equally by {}",
                                 counted(uplinks, "uplink"), counted(spines, "spine"))},
          divisors(uplinks));
    }
    return spines;
  }

  void add_middle_tier(int number) {
    ClosTier tier = start_tier(number);
    const ClosTier& below = layout_.tiers.back();
    tier.fan = number == 2 && spec_.clos.spines.value > 0 ? fixed_spines(1) : below.ports.up.links;
    const int links_per_run = blocks_per_run(tier) * (below.ports.up.links / tier.fan);
    const int room = tier.ports.down.links / links_per_run;
    tier.servers = number == 2 ? spec_.clos.servers_per_pod.value : 0;
    const int runs = tier.servers > 0 ? layout_.stripes_for(tier.servers) : std::max(room, 1);
    if (runs > room) {
      too_small(fmt::format("a pod of {} takes {} of each {}, which has {}",
                            counted(runs, "stripe"),
                            counted(std::int64_t{runs} * links_per_run, "downlink"), tier.role,
                            tier.ports.down.links));
    }
    tier.stripes = below.stripes * runs;
    layout_.tiers.push_back(tier);
  }

  // The tier whose one block spans every stripe.
  void add_closing_tier(int number) {
    add_spanning(start_tier(number),
                 divide_up<std::int64_t>(stripes(), layout_.tiers.back().stripes));
  }

  void add_join(const Join& join) {
    const int number = static_cast<int>(layout_.tiers.size()) + 1;
    ClosTier& below = layout_.tiers.back();
    if (join.of == Join::Of::places) {
      layout_.stripes_per_zone =
          layout_.stripes_per_zone > 0 ? layout_.stripes_per_zone : below.stripes;
      below.servers = servers_;
      servers_ *= join.spec.count;
    }
    add_spanning(
        {.role = join.role ? join.role : tier_role(number),
         .ports = plan_ports(number, 0),
         .rail_groups = join.of == Join::Of::rails ? layout_.rail_groups : below.rail_groups,
         .planes = join.of == Join::Of::planes ? layout_.planes : below.planes,
         .reach = {join.spec.distance.count / 2}},
        join.spec.count);
  }

  // Gives the tier the fewest switches that reach `runs` runs of the blocks below.
  void add_spanning(ClosTier tier, std::int64_t runs) {
    const int number = static_cast<int>(layout_.tiers.size()) + 1;
    const ClosTier& below = layout_.tiers.back();
    const auto blocks = runs * blocks_per_run(tier);
    if (blocks > tier.ports.down.links) {
      too_small(fmt::format(
          "with {}, each {} must reach {}, and it has {}", counted(top_, "tier"), tier.role,
          counted(blocks, std::array{"leaf", "pod", "block"}[std::min(number - 2, 2)]),
          counted(tier.ports.down.links, "downlink")));
    }
    const int uplinks = below.ports.up.links;
    const auto enough = [&](int fan) { return blocks * (uplinks / fan) <= tier.ports.down.links; };
    const auto fans = fans_for(number);
    tier.fan = *std::ranges::find_if(fans, enough);
    if (number == 2 && spec_.clos.spines.value > 0) {
      tier.fan = fixed_spines(tier.fan);
    }
    tier.stripes = below.stripes * runs;
    layout_.tiers.push_back(tier);
  }

  // The fans to choose from, smallest first.
  std::vector<int> fans_for(int tier) const {
    const int uplinks = layout_.tiers.back().ports.up.links;
    const auto& [asked, where] = spec_.clos.min_spines;
    if (tier == 2 && asked > uplinks) {
      throw InfeasibleError({.where = where,
                             .cause = fmt::format("min_spines is {}, and a leaf has {}", asked,
                                                  counted(uplinks, "uplink")),
                             .fix = fmt::format("set it to {} or less", uplinks)});
    }
    const int usual = spec_.clos.spines.value > 0 ? 1 : std::min(kDefaultMinSpines, uplinks);
    const int least = asked > 0 ? asked : usual;
    auto fans = divisors(uplinks);
    std::erase_if(fans, [&](int fan) { return tier == 2 && fan < least; });
    return fans;
  }

  const NetworkSpec& spec_;
  const Position& where_;
  ClosChoice choice_;
  std::vector<Join> joins_;
  int top_;
  /// In one zone, until the tiers that join zones are added.
  int servers_;
  ClosLayout layout_;
};

}  // namespace

ClosLayout fit_clos(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice) {
  return ClosFitter(spec, servers, choice).fit();
}

}  // namespace railfab
