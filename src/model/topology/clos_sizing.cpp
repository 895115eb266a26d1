#include "model/topology/clos_sizing.h"

#include <fmt/core.h>

#include <ranges>

#include "core/text.h"
#include "model/topology/clos_fit.h"

namespace railfab {
namespace {

constexpr int kMostTiersUnasked = 3;

bool can_break_out(const NetworkSpec& spec) {
  const BitRate link = spec.nic_speed.value / spec.links_per_nic();
  return spec.clos.uplink_speed.value == BitRate{} &&
         std::ranges::all_of(spec.switches, [&](const SwitchSpec& model) {
           return legs_at(model, link).has_value();
         });
}

std::vector<ClosChoice> choices_in_order(const NetworkSpec& spec, int servers) {
  const int pod = spec.clos.servers_per_pod.value;
  const bool needs_spines = spec.clos.spines.value > 0 || !spec.clos.uplinks.empty();
  int fewest = needs_spines && !spec.clos.thin_spine ? 2 : 1;
  fewest = (pod > 0 && pod < servers) || spec.clos.rails_per_pod.value > 0 ? 3 : fewest;
  int most = kMostTiersUnasked;
  if (spec.clos.tiers.value > 0) {
    fewest = most = spec.clos.tiers.value;
  }
  std::vector<ClosChoice> choices;
  for (int tiers = fewest; tiers <= most; ++tiers) {
    choices.push_back({tiers, false});
    if (tiers > 1 && can_break_out(spec)) {
      choices.push_back({tiers, true});
    }
  }
  return choices;
}

ClosLayout first_that_fits(const NetworkSpec& spec, const Located<int>& servers) {
  const auto choices = choices_in_order(spec, servers.value);
  for (const ClosChoice choice : std::span(choices).first(choices.size() - 1)) {
    try {
      return fit_clos(spec, servers, choice);
    } catch (const DoesNotFit&) {
      continue;
    }
  }
  return fit_clos(spec, servers, choices.back());
}

bool fits(const NetworkSpec& spec, int servers) {
  try {
    first_that_fits(spec, {servers});
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Every remedy is tried before it is offered.
std::string what_would_fit(const NetworkSpec& spec, int servers) {
  std::vector<std::string> remedies;
  const auto counts = std::views::iota(1, servers + 1);
  const int most = *std::ranges::partition_point(counts, [&](int n) { return fits(spec, n); }) - 1;
  if (most > 0) {
    remedies.push_back("at most " + counted(most, "server"));
  }
  NetworkSpec changed = spec;
  for (changed.clos.tiers.value = 2; changed.clos.tiers.value <= kMostTiers;
       ++changed.clos.tiers.value) {
    if (fits(changed, servers)) {
      remedies.push_back(fmt::format("'tiers: {}'", changed.clos.tiers.value));
      break;
    }
  }
  changed = spec;
  changed.topology.value = Topology::fat_tree;
  changed.clos.rails_per_leaf = {};
  if (fits(changed, servers)) {
    remedies.emplace_back(spec.clos.rails_per_leaf.value > 0
                              ? "'topology: fat-tree' without rails_per_leaf"
                              : "'topology: fat-tree'");
  }
  changed = spec;
  for (int ports = 8; ports <= 8192; ports *= 2) {
    for (SwitchSpec& model : changed.switches) {
      model.ports.value = std::max(model.ports.value, ports);
    }
    if (fits(changed, servers)) {
      remedies.push_back(fmt::format("switches with {} ports", ports));
      break;
    }
  }
  return remedies.empty() ? "fix fewer of the fabric's keys" : "use " + alternatives(remedies);
}

std::string spines_that_fit(NetworkSpec spec, int servers, const std::vector<int>& candidates) {
  std::vector<std::string> counts;
  for (const int spines : candidates) {
    spec.clos.spines.value = spines;
    if (fits(spec, servers)) {
      counts.push_back(std::to_string(spines));
    }
  }
  if (!counts.empty()) {
    return "set spines to " + alternatives(counts);
  }
  spec.clos.spines = {};
  return fits(spec, servers) ? "remove spines"
                             : "remove spines, and " + what_would_fit(spec, servers);
}

}  // namespace

ClosLayout size_clos(const NetworkSpec& spec, const Located<int>& servers) {
  try {
    return first_that_fits(spec, servers);
  } catch (const DoesNotFit& error) {
    throw InfeasibleError(
        {.where = error.diagnostic().where,
         .cause = fmt::format("the {} fabric cannot hold {}: {}", spec.name,
                              counted(servers.value, "server"), error.diagnostic().cause),
         .fix = what_would_fit(spec, servers.value)});
  } catch (const WrongSpines& error) {
    throw InfeasibleError({.where = error.diagnostic().where,
                           .cause = error.diagnostic().cause,
                           .fix = spines_that_fit(spec, servers.value, error.candidates)});
  }
}

}  // namespace railfab
