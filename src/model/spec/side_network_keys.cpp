#include "model/spec/side_network_keys.h"

#include <fmt/core.h>

#include <cmath>

#include "model/spec/network_keys.h"
#include "model/spec/preset_keys.h"

namespace railfab {
namespace {

constexpr int kMostNodes = 1 << 14;
constexpr int kMostSideNics = 64;

/// What a side network is for, whichever switches carry it.
struct Need {
  Located<int> nodes;
  Located<int> node_nics;
  Located<BitRate> per_gpu;
};

Keys need_keys(Need& need) {
  return {
      {"nodes", "8", "hosts without GPUs, such as storage servers",
       into(need.nodes, 0, kMostNodes)},
      {"node_nics", "2", "NICs in each node", into(need.node_nics, 1, kMostSideNics)},
      {"bandwidth_per_gpu", "4 GB/s", "sizes nics and nodes where they are not given",
       into(need.per_gpu)},
  };
}

// Leaves a given count alone if it is enough.
void fit_count(Located<int>& count, double needed, int most, std::string_view what,
               const Need& need) {
  const double enough = std::ceil(needed - 1e-9);
  const bool given = !count.where.file.empty();
  if (enough > (given ? count.value : most)) {
    throw InfeasibleError(
        {.where = given ? count.where : need.per_gpu.where,
         .cause = fmt::format("bandwidth_per_gpu needs {:.0f} {}, and {} is {}", enough, what,
                              given ? "the count" : "the limit", given ? count.value : most),
         .fix = "allow more of them, use faster NICs, or lower bandwidth_per_gpu"});
  }
  count.value = given ? count.value : static_cast<int>(enough);
}

NodeGroup size_nodes(std::string_view role, Need need, const NetworkSpec& carrier, int default_nics,
                     const Spec& spec) {
  const int nics = need.node_nics.value > 0 ? need.node_nics.value : default_nics;
  if (need.per_gpu.value != BitRate{}) {
    const int gpus = spec.servers.count.value * spec.servers.gpus.value;
    fit_count(need.nodes, gpus * (need.per_gpu.value / carrier.nic_speed.value) / nics, kMostNodes,
              "nodes", need);
  }
  return {std::string(role), need.nodes.value, nics};
}

Key shared_with_key() {
  const std::vector<std::string> hosts{"backend"};
  return {"shared_with", "backend", "in place of switches of its own",
          one_of(hosts,
                 [hosts](const Field& field) { choose_index(field.text(), field.path, hosts); })};
}

void read_guest(std::string_view name, Spec& spec, const Field& section) {
  Need need;
  const Keys keys = Keys{shared_with_key()} + need_keys(need);
  for (const auto* own : {"switch", "nics", "nic_speed", "topology"}) {
    if (const auto* node = section.node.find(own)) {
      Field{*node, fmt::format("{}.{}", name, own)}.refuse(
          "does not apply: a shared network uses the backend's switches and NICs",
          "remove it, or shared_with");
    }
  }
  read_keys(section, keys);
  spec.backend.guests.emplace_back(name);
  spec.backend.nodes.push_back(size_nodes(name, need, spec.backend, 1, spec));
}

Keys own_network_keys(NetworkSpec& network, Need& need, const Catalog& catalog,
                      const Supplies& supplies, const Loader& load) {
  const Keys own{
      {"nics", "2", "in each server", into(network.nics, 1, kMostSideNics)},
      {"nic_speed", "200G", "default: the switch's speed", into(network.nic_speed)},
      {"nic_ports", "1", "2 splits each NIC over two leaves", into(network.nic_ports, 1, 2)},
      shared_with_key(),
  };
  return own + need_keys(need) + network_keys(network, catalog, supplies, load);
}

void read_own_network(std::string_view name, Spec& spec, const Catalog& catalog, const Loader& load,
                      const Field& written) {
  NetworkSpec network{
      .name = std::string(name), .where = written.node.key.where, .topology = {Topology::fat_tree}};
  const YamlNode merged = with_preset(written, catalog, network);
  const Field section{merged, written.path};
  network.nic_speed_given = merged.find("nic_speed") != nullptr;
  Need need;
  read_keys(section, own_network_keys(network, need, catalog, spec.supplies, load));
  network.nics_given = network.nics.value > 0;
  if (network.nic_speed.value == BitRate{}) {
    network.nic_speed =
        network.switches.empty() ? spec.backend.nic_speed : network.switches.front().speed;
  }
  if (need.per_gpu.value != BitRate{}) {
    fit_count(network.nics,
              spec.servers.gpus.value * (need.per_gpu.value / network.nic_speed.value),
              kMostSideNics, "NICs a server", need);
  }
  network.nics.value = std::max(network.nics.value, 1);
  network.nodes.push_back(size_nodes(name, need, network, network.nics.value, spec));
  complete_network(network, catalog, section);
  spec.side_networks.push_back(std::move(network));
}

}  // namespace

Keys side_network_keys(const Catalog& catalog, const Supplies& supplies) {
  NetworkSpec unused;
  Need need;
  const Loader no_loader;
  return unbound(own_network_keys(unused, need, catalog, supplies, no_loader));
}

Key side_network_section(std::string_view name, Spec& spec, const Catalog& catalog,
                         const Loader& load) {
  const auto read = [name, &spec, &catalog, &load](const Field& section) {
    if (section.node.find("shared_with")) {
      read_guest(name, spec, section);
    } else {
      read_own_network(name, spec, catalog, load, section);
    }
  };
  const bool in_starter = name == "storage";
  return {
      name, "{nics: 2, nodes: 8, switch: {ports: 64, speed: 200G}}",
      in_starter ? "likewise frontend, management" : "a network of its own, or {shared_with: NAME}",
      map_of(side_network_keys(catalog, spec.supplies), read),
      in_starter ? Key::Starter::commented : Key::Starter::omitted};
}

}  // namespace railfab
