#include "model/spec/network_keys.h"

#include <fmt/core.h>

#include "model/spec/preset_keys.h"
#include "model/spec/settings_keys.h"
#include "model/spec/switch_keys.h"
#include "model/spec/topology_keys.h"

namespace railfab {
namespace {

constexpr auto kHashSeeds = std::to_array<Named<bool>>({{"distinct", false}, {"equal", true}});

bool is_clos(Topology topology) {
  return topology == Topology::fat_tree || topology == Topology::rail_optimized ||
         topology == Topology::rail_only;
}

// A warning and no error, so that one spec can be tried in several topologies.
void warn_of_unused_keys(NetworkSpec& network, const Field& section) {
  const Topology topology = network.topology.value;
  const auto unused_unless = [&](bool used, std::string_view name) {
    if (const auto* node = section.node.find(name); node && !used) {
      network.warnings.push_back({"unused_key", node->key.where,
                                  fmt::format("{}.{} has no effect on a {} topology", section.path,
                                              name, row_of(kTopologies, topology).name)});
    }
  };
  const auto& ratios = network.clos.oversubscription;
  for (const Key& key : clos_keys(network.clos)) {
    const bool is_default =
        key.name == "oversubscription" && ratios.size() == 1 && ratios[0].value == Ratio{};
    unused_unless(is_clos(topology) || is_default, key.name);
  }
  unused_unless(topology == Topology::dragonfly, "dragonfly");
  unused_unless(topology == Topology::torus, "torus");
  unused_unless(topology == Topology::custom, "links");
  unused_unless(topology == Topology::custom, "other_hosts");
}

void require_keys_agree(const NetworkSpec& network) {
  const auto require = [](bool holds, const Position& where, const char* cause, const char* fix) {
    if (!holds) {
      throw InputError({.where = where, .cause = cause, .fix = fix});
    }
  };
  const Topology topology = network.topology.value;
  const bool has_planes = network.planes.value > 1;
  const bool dual_homed = network.nic_ports.value > 1;
  const bool switchless = topology == Topology::torus && network.switches.empty();
  require(network.nics.value > 0 || switchless, network.nics.where,
          "only a switchless torus has servers without NICs", "set nics to 1 or more");
  require(!has_planes || !dual_homed, network.nic_ports.where,
          "nic_ports and planes both split the NIC", "keep one of the two");
  require(is_clos(topology) || topology == Topology::custom || (!has_planes && !dual_homed),
          has_planes ? network.planes.where : network.nic_ports.where,
          "a dragonfly or torus takes each NIC as one link", "remove this key");
  if (const auto& join = network.clos.thin_spine; join && is_clos(topology)) {
    require(topology == Topology::rail_only, join->oversubscription.where,
            "thin_spine joins the rails of a rail-only fabric",
            "remove it, or use topology: rail-only");
  }
  if (const auto& join = network.clos.super_spines; join && is_clos(topology)) {
    require(has_planes, join->oversubscription.where, "super_spines joins planes, and there is one",
            "remove it, or set planes");
  }
}

}  // namespace

Keys network_keys(NetworkSpec& network, const Catalog& catalog, const Supplies& supplies,
                  const Loader& load) {
  const auto read_technology = [&](const Field& field) {
    network.technology = field.choice(kTechnologies);
    if (network.technology.value == Technology::infiniband) {
      network.load_balancing = {LoadBalancing::adaptive, field.node.where};
    }
  };
  const auto read_switches = [&](const Field& field) {
    require_one_per_tier(field.items().size(), field);
    for (const Field& item : field.items()) {
      network.switches.push_back(read_switch(item, network.technology.value, catalog));
    }
  };
  const auto read_planes = [&network](const Field& field) {
    network.planes = field.integer(1, 8);
    if (8 % network.planes.value != 0) {
      field.refuse("is not a way to split a NIC's lanes", "use 1, 2, 4 or 8");
    }
  };
  const auto read_manager_ports = [&network](const Field& field) {
    if (const int ports = field.integer(0, 64).value; ports > 0) {
      network.nodes.push_back(
          {network.name == "backend" ? "manager" : network.name + "-manager", 1, ports});
    }
  };
  return Keys{
             {"topology", "rail-optimized", "or fat-tree, rail-only, dragonfly, torus, custom",
              into(network.topology, kTopologies), Key::Starter::set},
             {"technology", "ethernet", "or infiniband",
              one_of(names_in(kTechnologies), read_technology), Key::Starter::set},
             {"switch", "{ports: 64, speed: 400G}", "or a catalogue name, such as sn5600",
              list_of(switch_form(catalog, read_switches)), Key::Starter::set},
             {"load_balancing", "ecmp", "or spray, adaptive, srv6 and others: see --lb",
              into(network.load_balancing, kLoadBalancers)},
             {"hash_seeds", "distinct", "or equal, which polarises ECMP from tier to tier",
              into(network.has_equal_hash_seeds, kHashSeeds), Key::Starter::omitted},
             {"planes", "1", "split each NIC into this many links, each to its own fabric",
              read_planes},
             {"manager_ports", "4", "leaf ports that the fabric manager takes", read_manager_ports,
              Key::Starter::omitted},
         } +
         settings_keys(network.settings) + preset_keys(network, catalog, supplies) +
         clos_keys(network.clos) +
         Keys{dragonfly_key(network.dragonfly), torus_key(network.torus)} +
         custom_keys(network.custom, load);
}

void complete_network(NetworkSpec& network, const Catalog& catalog, const Field& section) {
  const Topology topology = network.topology.value;
  const bool may_lack_switch =
      topology == Topology::custom || (topology == Topology::torus && network.name == "backend");
  if (network.switches.empty() && !may_lack_switch) {
    section.refuse("has no switch", "add one, like 'switch: {ports: 64, speed: 400G}'");
  }
  if (topology == Topology::custom && network.custom.links.path.empty()) {
    section.refuse("is custom, and has no link list", "name one, like 'links: links.csv'");
  }
  network.custom.unnamed_switch = generic_switch(network.technology.value, network.where, catalog);
  require_keys_agree(network);
  warn_of_unused_keys(network, section);
}

Key backend_section(NetworkSpec& backend, const Catalog& catalog, const Supplies& supplies,
                    const Loader& load) {
  const auto read = [&](const Field& written) {
    const YamlNode merged = with_preset(written, catalog, backend);
    const Field section{merged, written.path};
    backend.name = "backend";
    backend.where = section.node.key.where;
    read_keys(section, network_keys(backend, catalog, supplies, load));
    complete_network(backend, catalog, section);
  };
  return {"backend",
          "",
          "the network between the GPUs",
          read,
          Key::Starter::set,
          network_keys(backend, catalog, supplies, load)};
}

}  // namespace railfab
