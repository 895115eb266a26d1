#pragma once
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/spec/spec_reader.h"
#include "model/topology/topology.h"
#include "support/dice.h"

namespace railfab {

/// A spec as a list of `--set` assignments. Append one to change a key.
using Settings = std::vector<std::string>;

inline Spec spec_from(const Settings& settings) {
  std::vector<Text> overrides;
  overrides.reserve(settings.size());
  for (const auto& setting : settings) {
    overrides.push_back({setting, {"--set"}});
  }
  return read_spec({"spec.yaml", "{}"}, overrides);
}

/// For a trace: the flags that reproduce the spec.
inline std::string as_flags(const Settings& settings) {
  return fmt::format("--set {}", fmt::join(settings, " --set "));
}

/// A small, well-formed Clos, which may be infeasible.
inline Settings random_clos(Dice& dice) {
  Settings settings;
  const auto set = [&](const char* key, auto value) {
    settings.push_back(fmt::format("{}={}", key, value));
  };
  const auto sometimes = [&](int one_in, const char* key, auto value) {
    if (dice.one_in(one_in)) {
      set(key, value);
    }
  };
  const int nics = dice.pick({1, 2, 3, 4, 8});
  const bool rails = !dice.one_in(3);
  set("servers.count", dice.between(1, dice.pick({8, 60})));
  set("servers.nics", nics);
  set("servers.nic_speed", dice.pick({"100G", "200G", "400G", "400G"}));
  set("backend.topology", rails ? "rail-optimized" : "fat-tree");
  set("backend.switch.ports", dice.pick({4, 6, 8, 12, 16, 17, 32}));
  set("backend.switch.speed", dice.pick({"400G", "400G", "800G"}));
  sometimes(2, "backend.oversubscription",
            dice.pick({"2:1", "3:1", "3:2", "1:2", "1:1,3:1", "2:1,2:1"}));
  sometimes(4, "backend.planes", dice.pick({2, 4}));
  sometimes(3, "backend.tiers", dice.between(1, 4));
  sometimes(4, "backend.rails_per_leaf", rails && nics % 2 == 0 ? 2 : nics);
  sometimes(8, "backend.servers_per_leaf", dice.between(1, 4));
  sometimes(8, "backend.servers_per_pod", dice.between(1, 20));
  sometimes(8, "backend.uplinks", dice.between(1, 4));
  sometimes(8, "backend.spines", dice.pick({1, 2, 4}));
  sometimes(8, "backend.min_spines", dice.between(1, 3));
  sometimes(8, "backend.switch.reserved_ports", dice.between(1, 2));
  return settings;
}

/// A small, well-formed spec of any topology but custom, which may be infeasible.
inline Settings random_design(Dice& dice) {
  Settings settings = random_clos(dice);
  const auto set = [&](const char* key, auto value) {
    settings.push_back(fmt::format("{}={}", key, value));
  };
  const auto drop = [&](const char* prefix) {
    return std::erase_if(settings,
                         [&](const auto& setting) { return setting.starts_with(prefix); }) > 0;
  };
  const bool had_planes = drop("backend.planes");
  const int kind = dice.between(0, 7);
  if (kind == 0) {
    set("backend.topology", "dragonfly");
    set("backend.dragonfly.groups", dice.pick({"full-mesh", "clos"}));
    set("backend.dragonfly.routing", dice.pick({"minimal", "valiant"}));
  } else if (kind <= 2) {
    set("backend.topology", "torus");
    set("backend.torus.dimensions", dice.between(1, 3));
    if (kind == 2) {
      drop("backend.switch");
      drop("servers.nics");
      set("servers.gpus", dice.pick({1, 2, 4}));
      return settings;
    }
  } else {
    if (had_planes) {
      set("backend.planes", 2);
    }
    if (kind == 3 || kind == 4) {
      set("backend.topology", "rail-only");
    }
    if (kind == 4) {
      set("backend.thin_spine", "3:1");
    }
    if (had_planes ? dice.one_in(2) : dice.one_in(4)) {
      set(had_planes ? "backend.super_spines" : "servers.nic_ports", had_planes ? "3:1" : "2");
    }
    for (const auto* places : {"backend.zones", "backend.sites"}) {
      if (dice.one_in(5)) {
        set(places,
            fmt::format("{{count: {}, oversubscription: 3:1, distance: 1km}}", dice.between(2, 3)));
      }
    }
  }
  if (dice.one_in(5)) {
    set("storage",
        fmt::format("{{shared_with: backend, nodes: {}, node_nics: 2}}", dice.between(1, 5)));
  }
  if (dice.one_in(5)) {
    set("frontend", "{nodes: 3, switch: {ports: 16, speed: 100G}}");
  }
  return settings;
}

/// Empty if the spec is infeasible.
inline std::optional<Fabric> feasible_fabric(const Spec& spec) {
  try {
    Warnings ignored;
    return build_fabric(spec, ignored);
  } catch (const InfeasibleError&) {
    return std::nullopt;
  }
}

/// Calls `check(spec, fabric)` on the feasible ones of so many random designs.
template <class Check>
void for_random_designs(int seeds, Check check) {
  std::set<Topology> seen;
  for (int seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    const Settings settings = random_design(dice);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, as_flags(settings)));
    const Spec spec = spec_from(settings);
    if (const auto fabric = feasible_fabric(spec)) {
      seen.insert(spec.backend.topology.value);
      check(spec, *fabric);
    }
  }
  EXPECT_EQ(seen.size(), kTopologies.size() - 1);
}

}  // namespace railfab
