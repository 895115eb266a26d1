#include "model/topology/clos_fit.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/text.h"

namespace railfab {
namespace {

constexpr int kDefaultMinSpines = 2;
constexpr std::array<const char*, kMostTiers> kTierRoles{"leaf", "spine", "core", "supercore"};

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

class ClosFitter {
 public:
  ClosFitter(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice)
      : spec_(spec), servers_(servers), choice_(choice) {}

  ClosLayout fit() {
    group_rails();
    add_leaves();
    for (int tier = 2; tier < choice_.tiers; ++tier) {
      add_middle_tier(tier);
    }
    if (choice_.tiers > 1) {
      add_closing_tier(choice_.tiers);
    }
    return std::move(layout_);
  }

 private:
  [[noreturn]] void too_small(std::string cause) const {
    throw DoesNotFit({.where = servers_.where, .cause = std::move(cause)});
  }

  void group_rails() {
    const auto& [asked, where] = spec_.rails_per_leaf;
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
    const int usual = fat_tree || choice_.tiers == 1 ? nics : 1;
    layout_.rails_per_leaf = asked > 0 ? asked : usual;
    layout_.rail_groups = nics / layout_.rails_per_leaf;
    layout_.planes = std::max(spec_.planes.value, 1);
  }

  // Of the links above a tier; above tier 0 are the NICs' links.
  BitRate link_speed(int tier) const {
    if (tier == 0 || choice_.broken_out) {
      return spec_.nic_speed.value / layout_.planes;
    }
    return std::min(spec_.switch_at(tier).speed.value, spec_.switch_at(tier + 1).speed.value);
  }

  PortPlan plan_ports(int tier, int fixed_downlinks) const {
    const SwitchSpec& model = spec_.switch_at(tier);
    PortPlan plan{.down = port_group(model, link_speed(tier - 1))};
    if (tier == choice_.tiers) {
      plan.down.links = usable_ports(model) * plan.down.legs;
      return plan;
    }
    plan.up = port_group(model, link_speed(tier));
    const auto* ratio = given_for(tier, spec_.oversubscription);
    const auto* uplinks = given_for(tier, spec_.uplinks);
    if (fixed_downlinks == 0 && !uplinks) {
      split_by_ratio(plan, model, ratio ? *ratio : Located<Ratio>{{}, model.where});
    } else {
      plan.down.links = fixed_downlinks;
      plan.up.links = uplinks ? uplinks->value : 0;
      complete_ports(plan, model, ratio, uplinks ? uplinks->where : spec_.servers_per_leaf.where);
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
    const int fixed = spec_.servers_per_leaf.value * rails;
    PortPlan ports = plan_ports(1, fixed);
    ports.down.links = fixed > 0 ? std::min(fixed, ports.down.links) : ports.down.links;
    if (spec_.topology.value != Topology::fat_tree) {
      if (ports.down.links < rails) {
        too_small(fmt::format("a leaf has {} for one server's {}",
                              counted(ports.down.links, "downlink"), counted(rails, "NIC")));
      }
      ports.down.links -= ports.down.links % rails;
    }
    layout_.tiers.push_back({kTierRoles[0], ports});
    if (choice_.tiers == 1 && (layout_.rail_groups > 1 || stripes() > 1)) {
      too_small(layout_.rail_groups > 1
                    ? "rails on leaves of their own need a tier above to join them"
                    : fmt::format("one switch takes {}, and the servers have {}",
                                  counted(ports.down.links, "NIC link"),
                                  with_commas(std::int64_t{servers_.value} * rails)));
    }
  }

  int stripes() const { return layout_.stripes_for(servers_.value); }

  ClosTier start_tier(int tier) const {
    return {.role = kTierRoles[tier - 1],
            .ports = plan_ports(tier, 0),
            .rail_groups = layout_.rail_groups};
  }

  // The blocks below that one more run of stripes brings into a block of this tier.
  int blocks_per_run(const ClosTier& tier) const {
    const ClosTier& below = layout_.tiers.back();
    return tier.rail_groups / below.rail_groups * (tier.planes / below.planes);
  }

  int fixed_spines(int least) const {
    const auto& [spines, where] = spec_.spines;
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
    tier.fan = number == 2 && spec_.spines.value > 0 ? fixed_spines(1) : below.ports.up.links;
    const int links_per_run = blocks_per_run(tier) * (below.ports.up.links / tier.fan);
    const int room = tier.ports.down.links / links_per_run;
    tier.servers = number == 2 ? spec_.servers_per_pod.value : 0;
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
    ClosTier tier = start_tier(number);
    const ClosTier& below = layout_.tiers.back();
    const auto runs = divide_up<std::int64_t>(stripes(), below.stripes);
    const auto blocks = runs * blocks_per_run(tier);
    if (blocks > tier.ports.down.links) {
      too_small(fmt::format("with {}, each {} must reach {}, and it has {}",
                            counted(number, "tier"), tier.role,
                            counted(blocks, std::array{"leaf", "pod", "pod group"}[number - 2]),
                            counted(tier.ports.down.links, "downlink")));
    }
    const int uplinks = below.ports.up.links;
    const auto enough = [&](int fan) { return blocks * (uplinks / fan) <= tier.ports.down.links; };
    const auto fans = fans_for(number);
    tier.fan = *std::ranges::find_if(fans, enough);
    if (number == 2 && spec_.spines.value > 0) {
      tier.fan = fixed_spines(tier.fan);
    }
    tier.stripes = below.stripes * runs;
    layout_.tiers.push_back(tier);
  }

  // The fans to choose from, smallest first.
  std::vector<int> fans_for(int tier) const {
    const int uplinks = layout_.tiers.back().ports.up.links;
    const auto& [asked, where] = spec_.min_spines;
    if (tier == 2 && asked > uplinks) {
      throw InfeasibleError({.where = where,
                             .cause = fmt::format("min_spines is {}, and a leaf has {}", asked,
                                                  counted(uplinks, "uplink")),
                             .fix = fmt::format("set it to {} or less", uplinks)});
    }
    const int usual = spec_.spines.value > 0 ? 1 : std::min(kDefaultMinSpines, uplinks);
    const int least = asked > 0 ? asked : usual;
    auto fans = divisors(uplinks);
    std::erase_if(fans, [&](int fan) { return tier == 2 && fan < least; });
    return fans;
  }

  const NetworkSpec& spec_;
  const Located<int>& servers_;
  ClosChoice choice_;
  ClosLayout layout_;
};

}  // namespace

ClosLayout fit_clos(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice) {
  return ClosFitter(spec, servers, choice).fit();
}

}  // namespace railfab
