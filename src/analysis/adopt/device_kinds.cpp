// Which devices are hosts. LLDP's capabilities do not tell: a server that runs containers announces
// itself as a bridge and a router.
#include "analysis/adopt/steps.h"
#include "analysis/evidence/log_line.h"
#include "core/text_match.h"
#include "model/topology/custom_roles.h"

namespace railfab {
namespace {

bool is_switch_port(const std::string& port) {
  return starts_with_any(to_lower(port), {"swp", "etp", "ethernet"}) || port.find('/') != kNotFound;
}

bool is_host_port(const std::string& port) {
  return starts_with_any(port, {"enp", "ens", "eno", "enx", "enP", "ib", "mlx", "nic", "rail",
                                "rdma", "roce", "bond"});
}

bool is_management_port(const std::string& port) {
  return port == "eth0" || name_has(port, "mgmt management", "ma fxp me");
}

/// Above 0 for a host, and below for a switch. Each kind of clue outweighs all the weaker ones.
int host_score(const std::string& name, const std::vector<CabledPort>& ports,
               const Subject* subject) {
  const auto has_port = [&](auto is_such) {
    return std::ranges::any_of(ports,
                               [&](const CabledPort& port) { return is_such(port.near().port); });
  };
  const bool has_gpus_or_rdma = subject != nullptr && (!subject->all<GpuMatrix>().empty() ||
                                                       !subject->compute_ports().empty());
  const int by_name = static_cast<int>(name_has(name, "gpu node host dgx hgx server srv compute")) -
                      static_cast<int>(name_has(name, "leaf spine switch", "core tor sw agg"));
  return (has_gpus_or_rdma ? 8 : 0) - (has_port(is_switch_port) ? 4 : 0) + 2 * by_name +
         (has_port(is_host_port) ? 1 : 0);
}

// Where every device is a Linux box with a name that says nothing, the hosts are the most.
void take_largest_family(const std::set<std::string>& undecided, std::set<std::string>& hosts) {
  std::map<std::string, int> families;
  for (const std::string& name : undecided) {
    ++families[name_family(name)];
  }
  if (families.size() > 1) {
    const std::string largest = commonest_of(families);
    std::ranges::copy_if(undecided, std::inserter(hosts, hosts.end()),
                         [&](const std::string& name) { return name_family(name) == largest; });
  }
}

}  // namespace

void find_hosts(Cabling& cabling, const OwnEvidence& own) {
  const PortsByDevice ports = cabling.ports();
  std::set<std::string> undecided;
  for (const auto& [name, all] : ports) {
    const int score = host_score(name, all, own.of(name));
    // Beside switches that name their ports as such, one that does not is a host.
    const bool is_on_switches = std::ranges::all_of(
        all, [](const CabledPort& port) { return is_switch_port(port.far().port); });
    const bool has_linux_ports = std::ranges::all_of(all, [](const CabledPort& port) {
      return starts_with_any(port.near().port, {"e", "p"}) || is_mac_address(port.near().port);
    });
    const bool is_adapter = all.size() == 1 && cabling.nameless.contains(name) && score >= 0;
    if (score > 0 || is_adapter || (score == 0 && is_on_switches && has_linux_ports)) {
      cabling.hosts.insert(name);
    } else if (score == 0) {
      undecided.insert(name);
    }
  }
  if (cabling.hosts.empty()) {
    take_largest_family(undecided, cabling.hosts);
  }
}

void drop_management(Cabling& cabling, Remarks& remarks) {
  const auto manages = [&](const CablePlug& plug) {
    return !cabling.hosts.contains(plug.device) && is_management_port(plug.port);
  };
  // A switch is for management if that is what most switches reach it for.
  std::map<std::string, int> lead;
  for (const SiteCable& cable : cabling.cables) {
    for (const int side : {0, 1}) {
      if (cabling.joins_switches(cable) && !manages(cable.ends[1 - side])) {
        lead[cable.ends[1 - side].device] += manages(cable.ends[side]) ? 1 : -1;
      }
    }
  }
  const auto is_for_management = [&](const CablePlug& plug) {
    return manages(plug) || lead[plug.device] > 0 ||
           (!cabling.hosts.contains(plug.device) &&
            name_has(plug.device, "mgmt management ipmi", "oob bmc"));
  };
  cabling.leave_out(
      [&](const SiteCable& cable) { return std::ranges::any_of(cable.ends, is_for_management); },
      {"management_network", "Cables of the management network"}, remarks);
}

void name_ports_by_leaf(Cabling& cabling, Remarks& remarks) {
  Remark remark{"unnamed_ports",
                "Hosts that announce only their ports' MAC addresses have the ports named, and the "
                "rails ordered, by their leaves"};
  const auto has_mac = [](const CabledPort& port) { return is_mac_address(port.near().port); };
  for (auto& [name, ports] : cabling.ports()) {
    if (!cabling.hosts.contains(name) || !std::ranges::all_of(ports, has_mac)) {
      continue;
    }
    remark.items.push_back(name);
    std::ranges::sort(ports, NaturalOrder(),
                      [](const CabledPort& port) { return port.far().text(); });
    std::map<std::string, int> on_leaf;
    for (const CabledPort& port : ports) {
      SiteCable& cable = cabling.cables[port.cable - cabling.cables.data()];
      const std::string& leaf = port.far().device;
      cable.note = "MAC " + port.near().port;
      cable.ends[port.side].port = "via " + leaf + ' ' + std::to_string(++on_leaf[leaf]);
    }
  }
  remark_on_items(remarks.unseen, std::move(remark));
}

void add_placeholder_servers(Cabling& cabling, Remarks& remarks) {
  const PortsByDevice ports = cabling.ports();
  const auto is_host = [&](const auto& entry) { return cabling.hosts.contains(entry.first); };
  if (std::ranges::any_of(ports, is_host)) {
    return;
  }
  // Those named so first, and then those that gave their own output. No two leaves are neighbours.
  const auto rank = [&](const std::string& name) {
    return std::tuple(!name_has(name, "leaf", "tor"), name_has(name, "spine", "core"),
                      std::ranges::count(ports.at(name), 0, &CabledPort::side) == 0,
                      ports.at(name).size(), name);
  };
  std::vector<std::string> order;
  std::ranges::transform(ports, std::back_inserter(order),
                         [](const auto& each) { return each.first; });
  std::ranges::sort(order, {}, rank);
  NameSet leaves;
  for (const std::string& name : order) {
    const auto is_leaf = [&](const CabledPort& port) { return leaves.contains(port.far().device); };
    if (std::ranges::none_of(ports.at(name), is_leaf) &&
        (leaves.empty() || !name_has(name, "spine", "core"))) {
      leaves.insert(name);
    }
  }
  Remark remark{"placeholder_servers",
                "No server is seen, and a spec needs some, so the leaves have made-up ones"};
  // A job needs two.
  const int each = leaves.size() == 1 ? 2 : 1;
  for (const std::string& leaf : leaves) {
    for (int port = 1; port <= each; ++port) {
      const std::string server = "unseen-server" + std::to_string(remark.items.size() + 1);
      cabling.hosts.insert(server);
      cabling.cables.push_back(
          {.ends = {CablePlug{server, "nic0"}, CablePlug{leaf, "unseen" + std::to_string(port)}},
           .is_infiniband = cabling.cables.front().is_infiniband,
           .note = "not seen: a placeholder"});
      remark.items.push_back(cabling.cables.back().text());
    }
  }
  remark_on_items(remarks.unseen, std::move(remark));
}

}  // namespace railfab
