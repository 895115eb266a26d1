#pragma once
#include <fmt/format.h>

#include <optional>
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

/// Empty if the spec is infeasible.
inline std::optional<Fabric> feasible_fabric(const Spec& spec) {
  try {
    Warnings ignored;
    return build_fabric(spec, ignored);
  } catch (const InfeasibleError&) {
    return std::nullopt;
  }
}

}  // namespace railfab
