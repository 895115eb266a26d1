// What the user asked for, checked value by value. Whether it can be built is for topology/ to
// say. A `Located<int>` of 0 was not given.
#pragma once
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/spelling.h"
#include "core/text.h"
#include "core/units.h"
#include "model/spec/acceptance_spec.h"
#include "model/spec/addressing_spec.h"
#include "model/spec/extra_config.h"
#include "model/spec/hardware.h"
#include "model/spec/hosts_spec.h"
#include "model/spec/monitoring_spec.h"
#include "model/spec/naming_spec.h"
#include "model/spec/network_settings.h"
#include "model/spec/qos_spec.h"
#include "model/spec/server_insides.h"
#include "model/spec/switch_platform.h"

namespace railfab {

constexpr int kMostGpus = 1 << 20;
constexpr int kMostTiers = 4;

enum class Topology { fat_tree, rail_optimized, rail_only, dragonfly, torus, custom };
constexpr auto kTopologies = std::to_array<Named<Topology>>({
    {"fat-tree", Topology::fat_tree},
    {"rail-optimized", Topology::rail_optimized},
    {"rail-only", Topology::rail_only},
    {"dragonfly", Topology::dragonfly},
    {"torus", Topology::torus},
    {"custom", Topology::custom},
});

enum class Technology { ethernet, infiniband };
constexpr auto kTechnologies = std::to_array<Named<Technology>>({
    {"ethernet", Technology::ethernet},
    {"infiniband", Technology::infiniband},
});

enum class LoadBalancing {
  ecmp,
  weighted,
  pinned,
  flowlet,
  adaptive,
  spray,
  nic_spray,
  srv6,
  srv6_spray,
  scheduled
};
constexpr auto kLoadBalancers = std::to_array<Named<LoadBalancing>>({
    {"ecmp", LoadBalancing::ecmp},
    {"weighted", LoadBalancing::weighted},
    {"pinned", LoadBalancing::pinned},
    {"flowlet", LoadBalancing::flowlet},
    {"adaptive", LoadBalancing::adaptive},
    {"spray", LoadBalancing::spray},
    {"nic-spray", LoadBalancing::nic_spray},
    {"srv6", LoadBalancing::srv6},
    {"srv6-spray", LoadBalancing::srv6_spray},
    {"scheduled", LoadBalancing::scheduled},
});

/// The links between GPUs that bypass the NICs, such as NVLink.
struct ScaleUpSpec {
  Located<int> gpus;
  /// Of one GPU, one way.
  BitRate bandwidth;
  /// The share of `bandwidth` that NCCL's payload gets.
  double efficiency = 1;
  /// Whether each pair of GPUs has its own equal part of `bandwidth`, with no switch between.
  bool is_mesh = false;
  /// From one GPU to another.
  Duration latency{};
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
  GpuSpec gpu;
  HostSpec host;
  /// Between a GPU and its NIC, one way.
  Duration pcie_latency{};
  /// Through a NIC, one way.
  Duration nic_latency{};
  Figures figures;
  /// The share of its heat that liquid carries away.
  double liquid_cooled = 0;
  /// 2 where one twin-port module serves two backend NICs.
  int nics_per_cage = 1;
  /// Where the servers come as whole racks.
  Located<int> per_rack;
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
  Figures figures;
  int ports_per_cage = 1;
  BitRate lane_speed = gbps(100);
  /// Whether its large modules have their own heat sinks, as on air-cooled switches.
  bool takes_finned_modules = true;
  SwitchPlatform platform;
};

/// A tier on top of fabrics that would otherwise be apart.
struct JoinSpec {
  /// Of the tier below it.
  Located<Ratio> oversubscription;
  /// For zones and sites: how many, and how far from each other.
  int count = 1;
  Metres distance;
};

struct ClosSpec {
  /// These two go by tier, lowest first.
  std::vector<Located<Ratio>> oversubscription;
  std::vector<Located<int>> uplinks;
  Located<BitRate> uplink_speed;
  Located<int> tiers;
  Located<int> rails_per_leaf;
  Located<int> rails_per_pod;
  Located<int> servers_per_leaf;
  Located<int> servers_per_pod;
  Located<int> spines;
  Located<int> min_spines;
  std::optional<JoinSpec> thin_spine;
  std::optional<JoinSpec> super_spines;
  std::optional<JoinSpec> zones;
  std::optional<JoinSpec> sites;
};

struct DragonflySpec {
  bool has_clos_groups = false;
  bool valiant = false;
  Located<int> nics_per_switch;
  Located<int> switches_per_group;
  Located<int> global_links;
  Located<int> links_per_pair;
};

struct TorusSpec {
  Located<int> dimensions;
  Located<std::vector<int>> shape;
  Located<int> servers_per_switch;
  Located<int> links_per_neighbor;
};

struct CustomSpec {
  File links;
  std::vector<std::string> other_hosts;
  /// The figures, but for ports and speed, of a switch that the spec does not describe.
  SwitchSpec unnamed_switch;
};

/// Hosts without GPUs, such as storage nodes.
struct NodeGroup {
  std::string role;
  int count = 0;
  int nics = 0;
};

struct NetworkSpec {
  std::string name;
  Position where;
  Located<int> nics;
  Located<BitRate> nic_speed;
  /// Whether the user or a model gave `nics`.
  bool nics_given = false;
  bool nic_speed_given = false;
  NicSpec nic;
  /// Empty without one.
  std::string preset;
  MediaChoice media;
  /// Whether `media` is only the preset's, so that `site.media` overrides it.
  bool has_preset_media = false;

  bool has_in_network_reduction = false;
  /// 2 puts each NIC on two leaves.
  Located<int> nic_ports;
  Located<int> planes;
  Located<Topology> topology{Topology::rail_optimized};
  Located<Technology> technology;
  Located<LoadBalancing> load_balancing;
  bool has_equal_hash_seeds = false;
  NetworkSettings settings;
  /// By tier, lowest first. The last serves every tier above it too.
  std::vector<SwitchSpec> switches;
  std::vector<NodeGroup> nodes;
  /// The traffic domains that have no switches of their own and use these.
  std::vector<std::string> guests;
  ClosSpec clos;
  DragonflySpec dragonfly;
  TorusSpec torus;
  CustomSpec custom;
  /// A lower limit than the usual one, for a search over many designs.
  std::optional<std::int64_t> most_links;
  /// About keys that the topology does not use.
  Warnings warnings;

  const SwitchSpec& switch_at(int tier) const {
    return switches[std::min<std::size_t>(tier, switches.size()) - 1];
  }
  int links_per_nic() const { return std::max({planes.value, nic_ports.value, 1}); }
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

/// What can fail.
enum class Component {
  gpu,
  nic,
  link,
  transceiver,
  server,
  rack,
  feed,
  leaf,
  spine,
  core,
  rail,
  plane,
  pod,
  zone,
  site,
  service
};
constexpr auto kComponents = std::to_array<Named<Component>>({
    {"gpu", Component::gpu},
    {"nic", Component::nic},
    {"link", Component::link},
    {"transceiver", Component::transceiver},
    {"server", Component::server},
    {"rack", Component::rack},
    {"feed", Component::feed},
    {"leaf", Component::leaf},
    {"spine", Component::spine},
    {"core", Component::core},
    {"rail", Component::rail},
    {"plane", Component::plane},
    {"pod", Component::pod},
    {"zone", Component::zone},
    {"site", Component::site},
    {"service", Component::service},
});

/// Something outside the fabric without which servers cannot work, such as a scheduler.
struct SharedService {
  std::string name;
  /// A host list; empty for all servers.
  Text servers;
};

struct ReliabilitySpec {
  /// Of one component; absent unless the user gave it.
  std::map<Component, double> failures_per_year;
  std::optional<Located<Seconds>> checkpoint_interval;
  std::optional<Located<Seconds>> restart_time;
  std::vector<SharedService> shared_services;
};

struct TenantSpec {
  std::string name;
  /// A host list.
  Text servers;
};

/// What puts a packet on its planned path. With `none`, every switch holds pinned IP routes.
enum class Headend { nic, leaf, none };
constexpr auto kHeadends = std::to_array<Named<Headend>>(
    {{"nic", Headend::nic}, {"leaf", Headend::leaf}, {"none", Headend::none}});

constexpr int kMostTenants = 255;
constexpr int kMostPathsPerFlow = 256;

/// Switches are host lists, or spines by number, as in `1-3`.
struct PathsSpec {
  Located<Headend> headend;
  ByTrafficClass<std::optional<Text>> reserved;

  std::vector<Text> drained;
  bool isolates_tenants = false;
  /// The paths that a NIC sprays a queue pair over.
  Located<int> spray_paths;
  /// The ranges of source ports that a leaf tells apart.
  Located<int> port_ranges;
  /// The first 32 bits of every SID.
  std::uint32_t sid_block = 0xfcbb'bb00;
  Position sid_block_where;
};

struct InfinibandSpec {
  /// A table of device, port and GUID. Its path is empty if the spec names none.
  File guids;
};

struct Spec {
  std::string name;
  ServerSpec servers;
  NetworkSpec backend;
  /// Storage, frontend and management, where they have switches of their own.
  std::vector<NetworkSpec> side_networks;
  NcclSpec nccl;
  ReliabilitySpec reliability;
  std::vector<TenantSpec> tenants;
  PathsSpec paths;
  QosSpec qos;
  AddressingSpec addressing;
  InventorySpec inventory;
  NamingSpec naming;
  HostsSpec hosts;
  InfinibandSpec infiniband;
  std::vector<ExtraConfig> extra_config;
  AcceptanceSpec acceptance;
  MonitoringSpec monitoring;
  SiteSpec site;
  Supplies supplies;

  /// In the order of a Fabric's networks.
  const NetworkSpec& network_at(std::size_t index) const {
    return index == 0 ? backend : side_networks[index - 1];
  }
};

}  // namespace railfab
