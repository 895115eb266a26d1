// What the user asked for, checked value by value. Whether it can be built is for topology/ to
// say. A `Located<int>` of 0 was not given.
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/spelling.h"
#include "core/units.h"

namespace railfab {

constexpr int kMostGpus = 1 << 20;
constexpr int kMostTiers = 4;

enum class Topology { fat_tree, rail_optimized };
constexpr auto kTopologies = std::to_array<Named<Topology>>({
    {"fat-tree", Topology::fat_tree},
    {"rail-optimized", Topology::rail_optimized},
});

enum class Technology { ethernet, infiniband };
constexpr auto kTechnologies = std::to_array<Named<Technology>>({
    {"ethernet", Technology::ethernet},
    {"infiniband", Technology::infiniband},
});

enum class LoadBalancing { ecmp, spray, adaptive, srv6, srv6_spray };
constexpr auto kLoadBalancers = std::to_array<Named<LoadBalancing>>({
    {"ecmp", LoadBalancing::ecmp},
    {"spray", LoadBalancing::spray},
    {"adaptive", LoadBalancing::adaptive},
    {"srv6", LoadBalancing::srv6},
    {"srv6-spray", LoadBalancing::srv6_spray},
});

/// The links between GPUs that bypass the NICs, such as NVLink.
struct ScaleUpSpec {
  Located<int> gpus;
  /// Of one GPU, one way.
  BitRate bandwidth;
  /// The share of `bandwidth` that NCCL's payload gets.
  double efficiency = 1;
};

struct ServerSpec {
  std::string model;
  Located<int> count;
  /// Names, addresses and spines are laid out for this many.
  Located<int> max_count;
  Located<int> gpus;
  /// Empty for the default names; otherwise at least `count` of them.
  std::vector<std::string> names;
  ScaleUpSpec scale_up;
};

/// One way to run a port: as `legs` links of `speed`.
struct Breakout {
  int legs = 1;
  BitRate speed;
};

struct SwitchSpec {
  std::string model;
  Position where;
  Located<int> ports;
  Located<BitRate> speed;
  /// When empty, a port splits into 2, 4 or 8 links.
  std::vector<Breakout> breakouts;
  Located<int> reserved_ports;
  Duration latency{};
};

struct NetworkSpec {
  std::string name;
  Position where;
  Located<int> nics;
  Located<BitRate> nic_speed;
  Located<Topology> topology{Topology::rail_optimized};
  Located<Technology> technology;
  Located<LoadBalancing> load_balancing;
  /// These three go by tier, lowest first. The last switch serves every tier above it too.
  std::vector<SwitchSpec> switches;
  std::vector<Located<Ratio>> oversubscription;
  std::vector<Located<int>> uplinks;
  Located<int> planes;
  Located<int> tiers;
  Located<int> rails_per_leaf;
  Located<int> servers_per_leaf;
  Located<int> servers_per_pod;
  Located<int> spines;
  Located<int> min_spines;

  const SwitchSpec& switch_at(int tier) const {
    return switches[std::min<std::size_t>(tier, switches.size()) - 1];
  }
};

struct EnvironmentVariable {
  std::string name;
  Text value;
};

struct NcclSpec {
  /// The 27 of NCCL 2.27.
  int minor_version = 27;
  std::vector<EnvironmentVariable> env;
};

struct Spec {
  std::string name;
  ServerSpec servers;
  NetworkSpec backend;
  NcclSpec nccl;
};

}  // namespace railfab
