#include "model/spec/network_keys.h"

#include <fmt/core.h>

#include "model/spec/switch_keys.h"

namespace railfab {
namespace {

template <class T>
void require_one_per_tier(const std::vector<T>& list, const Field& field) {
  if (list.size() > kMostTiers) {
    field.refuse(fmt::format("has {} items", list.size()),
                 fmt::format("give one for each tier, at most {}", kMostTiers));
  }
}

Keys clos_keys(NetworkSpec& network) {
  const auto read_ratios = [&network](const Field& field) {
    for (const Text& word : field.words()) {
      network.oversubscription.push_back({parse_ratio(word, field.path), word.where});
    }
    // "1,5:1" is a decimal comma as likely as a list.
    if (field.node.kind == YamlNode::Kind::scalar &&
        field.node.text.find(',') < field.node.text.find(':')) {
      field.refuse("has a comma that may be a decimal mark",
                   R"(write a decimal like "1.5:1", or a list like ["1:1", "3:1"])");
    }
    require_one_per_tier(network.oversubscription, field);
  };
  const auto read_uplinks = [&network](const Field& field) {
    for (const Field& item : field.items()) {
      network.uplinks.push_back(item.integer(1, 1 << 16));
    }
    require_one_per_tier(network.uplinks, field);
  };
  const auto read_planes = [&network](const Field& field) {
    network.planes = field.integer(1, 8);
    if (8 % network.planes.value != 0) {
      field.refuse("is not a way to split a NIC's lanes", "use 1, 2, 4 or 8");
    }
  };
  return {
      {"oversubscription", "\"1:1\"", "down:up at the leaf, or a list with one for each tier",
       read_ratios, Key::Starter::set},
      {"tiers", "2", "default: the fewest that fit, up to 3", into(network.tiers, 1, kMostTiers)},
      {"planes", "1", "split each NIC into this many links, each to its own fabric", read_planes},
      {"rails_per_leaf", "1", "NICs of one server that share a leaf",
       into(network.rails_per_leaf, 1, 64)},
      {"servers_per_leaf", "32", "default: as many as fit",
       into(network.servers_per_leaf, 1, kMostGpus)},
      {"uplinks", "32", "links up from each leaf, or a list with one for each tier", read_uplinks},
      {"spines", "8", "in each plane, or with three tiers in each pod",
       into(network.spines, 1, 1 << 16)},
      {"min_spines", "2", "so that one spine's failure leaves a way through",
       into(network.min_spines, 1, 1 << 16)},
      {"servers_per_pod", "128", "with three tiers; default: as many as fit",
       into(network.servers_per_pod, 1, kMostGpus), Key::Starter::omitted},
  };
}

Keys network_keys(NetworkSpec& network, const Catalog& catalog) {
  const auto read_technology = [&](const Field& field) {
    network.technology = field.choice(kTechnologies);
    if (network.technology.value == Technology::infiniband) {
      network.load_balancing = {LoadBalancing::adaptive, field.node.where};
    }
  };
  const auto read_switches = [&](const Field& field) {
    require_one_per_tier(field.items(), field);
    for (const Field& item : field.items()) {
      network.switches.push_back(read_switch(item, network.technology.value, catalog));
    }
  };
  return Keys{
             {"topology", "rail-optimized", "or fat-tree",
              [&](const Field& field) { network.topology = field.choice(kTopologies); },
              Key::Starter::set},
             {"technology", "ethernet", "or infiniband", read_technology, Key::Starter::set},
             {"switch", "{ports: 64, speed: 400G}", "or a catalogue name, such as sn5600",
              read_switches, Key::Starter::set},
             {"load_balancing", "ecmp", "or spray, adaptive, srv6, srv6-spray",
              [&](const Field& field) { network.load_balancing = field.choice(kLoadBalancers); }},
         } +
         clos_keys(network);
}

}  // namespace

Key network_section(std::string_view name, NetworkSpec& network, const Catalog& catalog) {
  const auto read = [&network, &catalog, name](const Field& section) {
    network.name = name;
    network.where = section.node.key.where;
    read_keys(section, network_keys(network, catalog));
    if (network.switches.empty()) {
      section.refuse("has no switch", "add one, like 'switch: {ports: 64, speed: 400G}'");
    }
  };
  return {name, "", "", read, Key::Starter::set, network_keys(network, catalog)};
}

}  // namespace railfab
