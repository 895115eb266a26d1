// Servers are on several networks, and the backend may itself be several islands of switches: its
// planes, or rails that no spine joins. It is the kind of island with the most bandwidth to hosts.
#include "analysis/adopt/steps.h"
#include "model/topology/custom_roles.h"

namespace railfab {
namespace {

/// What the islands of one network have in common.
struct IslandKind {
  bool is_infiniband = false;
  BitRate speed;
  int links_per_host = 0;
  std::string host_ports;
  std::string leaves;
  /// By its switches' names, or by what its hosts' own tools say of its NICs.
  bool is_side_network = false;

  auto operator<=>(const IslandKind&) const = default;

  bool resembles(const IslandKind& other) const {
    const int alike = static_cast<int>(links_per_host == other.links_per_host) +
                      static_cast<int>(host_ports == other.host_ports) +
                      static_cast<int>(leaves == other.leaves);
    return is_infiniband == other.is_infiniband && is_side_network == other.is_side_network &&
           alike >= 2 && (speed == other.speed || std::min(speed, other.speed) == BitRate{});
  }
};

/// The ports are the hosts' own.
IslandKind kind_of_island(const std::vector<CabledPort>& ports, const OwnEvidence& own) {
  std::map<BitRate, int> speeds;
  std::map<std::string, int> of_host;
  std::map<std::string, int> host_ports;
  std::map<std::string, int> leaves;
  int spares = 0;
  for (const CabledPort& port : ports) {
    speeds[port.cable->speed] += port.cable->speed == BitRate{} ? 0 : 1;
    ++of_host[port.near().device];
    ++host_ports[name_family(port.near().port)];
    ++leaves[name_family(port.far().device)];
    if (const KnownPort* known = own.of(port.near());
        known != nullptr && !own.of(port.near().device)->compute_ports().empty()) {
      spares += known->is_compute ? -1 : 1;
    }
  }
  std::map<int, int> counts;
  for (const auto& [host, links] : of_host) {
    counts[links] += links;
  }
  const std::string leaf = commonest_of(leaves);
  return {ports.front().cable->is_infiniband,
          commonest_of(speeds),
          commonest_of(counts),
          commonest_of(host_ports),
          leaf,
          spares > 0 || name_has(leaf, "stor frontend inband", "fe")};
}

std::set<int> backend_islands(const std::map<int, std::vector<CabledPort>>& host_ports,
                              const OwnEvidence& own) {
  std::map<int, IslandKind> kinds;
  std::map<IslandKind, std::int64_t> links;
  for (const auto& [island, ports] : host_ports) {
    links[kinds[island] = kind_of_island(ports, own)] += std::ssize(ports);
  }
  const bool knows_speeds =
      std::ranges::none_of(links, [](const auto& each) { return each.first.speed == BitRate{}; });
  std::map<IslandKind, std::tuple<bool, double, bool>> merits;
  for (const auto& [kind, own_links] : links) {
    double total = 0;
    for (const auto& [other, count] : links) {
      total += kind.resembles(other) ? static_cast<double>(count) : 0;
    }
    merits[kind] = {!kind.is_side_network, total * (knows_speeds ? kind.speed.gbps() : 1),
                    kind.is_infiniband};
  }
  const IslandKind best = commonest_of(merits);
  std::set<int> chosen;
  for (const auto& [island, kind] : kinds) {
    if (kind.resembles(best)) {
      chosen.insert(island);
    }
  }
  return chosen;
}

}  // namespace

void keep_backend(Cabling& cabling, const OwnEvidence& own, Remarks& remarks) {
  const auto is_on_host = [&](const CablePlug& plug) {
    return cabling.hosts.contains(plug.device);
  };
  cabling.leave_out(
      [&](const SiteCable& cable) { return std::ranges::all_of(cable.ends, is_on_host); },
      {"host_to_host", "Cables between two hosts"}, remarks);
  const auto islands = switch_islands(cabling, cabling.ports());
  std::map<int, std::vector<CabledPort>> host_ports;
  for (SiteCable& cable : cabling.cables) {
    if (is_on_host(cable.ends[1])) {
      std::swap(cable.ends[0], cable.ends[1]);
    }
    if (is_on_host(cable.ends[0])) {
      host_ports[islands.at(cable.ends[1].device)].push_back({&cable, 0});
    }
  }
  if (host_ports.empty()) {
    return;
  }
  const std::set<int> backend = backend_islands(host_ports, own);
  cabling.leave_out(
      [&](const SiteCable& cable) { return !backend.contains(islands.at(cable.ends[1].device)); },
      {"other_network", "Cables of networks unlike the backend, or without a host"}, remarks);
}

}  // namespace railfab
