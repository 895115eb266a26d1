#include "plan/config/opensm_subnets.h"

#include <fmt/format.h>

#include <charconv>

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

// Unicast LIDs end at 0xbfff, and a port's number is a byte with 0 and 255 reserved.
constexpr std::int64_t kMostLids = 0xbfff;
constexpr int kMostIbPorts = 254;

IbSubnet subnet_around(const Fabric& fabric, DeviceId start, std::vector<bool>& is_reached) {
  IbSubnet subnet{.network = fabric.devices[start].network, .switches = {start}};
  is_reached[index_of(start)] = true;
  for (std::size_t next = 0; next < subnet.switches.size(); ++next) {
    const DeviceId id = subnet.switches[next];
    subnet.top_tier = std::max(subnet.top_tier, fabric.devices[id].tier);
    for (const ArcId arc : fabric.arcs_from(id)) {
      const DeviceId peer = fabric.head(arc).device;
      if (fabric.is_host(peer)) {
        subnet.host_ports.push_back(reversed(arc));
      } else if (!is_reached[index_of(peer)]) {
        is_reached[index_of(peer)] = true;
        subnet.switches.push_back(peer);
      }
    }
  }
  std::ranges::sort(subnet.switches);
  std::ranges::sort(subnet.host_ports, {},
                    [&](ArcId arc) { return std::pair(fabric.tail(arc).device, arc); });
  return subnet;
}

void require_ib_limits(const Fabric& fabric, const IbSubnet& subnet) {
  const Network& network = fabric.networks[subnet.network];
  for (const DeviceId id : subnet.switches) {
    const Device& device = fabric.devices[id];
    const Position& where = network.tiers[device.tier - 1].model.where;
    if (fabric.chassis(id) != id) {
      throw InfeasibleError({"unsupported", where,
                             "InfiniBand's NICs do not forward, so a torus of them needs switches",
                             "give the network a 'switch'"});
    }
    if (const auto links = std::ssize(fabric.arcs_from(id)); links > kMostIbPorts) {
      throw InfeasibleError({"limit", where,
                             fmt::format("{} has {}, and an InfiniBand switch has at most {} ports",
                                         device.name, counted(links, "link"), kMostIbPorts),
                             "describe a chassis as two tiers of its chips"});
    }
  }
  if (const auto lids = std::ssize(subnet.switches) + std::ssize(subnet.host_ports);
      lids > kMostLids) {
    throw InfeasibleError(
        {"limit", network.tiers.front().model.where,
         fmt::format("the {} network needs {} in one subnet, and InfiniBand has {}", network.name,
                     counted(lids, "LID"), with_commas(kMostLids)),
         "use fewer servers, or 'topology: rail-only' for a subnet for each rail"});
  }
}

}  // namespace

namespace {

// A link list may give the switch's own numbers. Empty unless it does for every port.
std::unordered_map<ArcId, int> listed_ib_numbers(const Fabric& fabric, DeviceId id) {
  std::unordered_map<ArcId, int> numbers;
  for (const ArcId arc : fabric.arcs_from(id)) {
    const std::string name = port_name(fabric, arc);
    int number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number < 1 || number > kMostIbPorts || std::to_string(number) != name) {
      return {};
    }
    numbers[arc] = number;
  }
  return numbers;
}

}  // namespace

IbPortNumbers::IbPortNumbers(const Fabric& fabric, std::span<const DeviceId> switches) {
  for (const DeviceId id : switches) {
    if (auto listed = listed_ib_numbers(fabric, id); !listed.empty()) {
      numbers_.merge(listed);
      continue;
    }
    const auto arcs = fabric.arcs_from(id);
    int step = 1;
    int ports = 0;
    for (const ArcId arc : arcs) {
      step = std::max<int>(step, fabric.tail(arc).legs);
      ports = std::max(ports, fabric.tail(arc).port + 1);
    }
    int place = 0;
    for (const ArcId arc : arcs) {
      const Endpoint& end = fabric.tail(arc);
      numbers_[arc] = ports * step > kMostIbPorts ? ++place : end.port * step + end.leg + 1;
    }
  }
}

int IbPortNumbers::at(ArcId arc) const {
  const auto found = numbers_.find(arc);
  return found == numbers_.end() ? 1 : found->second;
}

std::vector<IbSubnet> find_subnets(const Fabric& fabric) {
  std::vector<IbSubnet> subnets;
  std::vector<bool> is_reached(fabric.devices.size());
  for (const Network& network : fabric.networks) {
    const std::size_t first = subnets.size();
    for (const DeviceId id : network.switches) {
      if (network.technology == Technology::infiniband && !is_reached[index_of(id)]) {
        require_ib_limits(fabric, subnets.emplace_back(subnet_around(fabric, id, is_reached)));
      }
    }
    for (std::size_t index = first; index < subnets.size(); ++index) {
      subnets[index].name = subnets.size() == first + 1
                                ? network.name
                                : fmt::format("{}-{}", network.name, index - first);
    }
  }
  if (subnets.empty()) {
    throw InfeasibleError({.code = "unsupported",
                           .cause = "OpenSM manages InfiniBand, and every network here is Ethernet",
                           .fix = "set 'technology: infiniband', or choose another target"});
  }
  return subnets;
}

std::string render_expected_topology(const Fabric& fabric, const IbSubnet& subnet,
                                     const Guids& guids) {
  const IbPortNumbers numbers(fabric, subnet.switches);
  const auto is_on_host = [&](ArcId arc) { return fabric.is_host(fabric.tail(arc).device); };
  // ibsim gives an adapter's port the GUID after the adapter's.
  const auto node_guid = [&](ArcId arc) { return guids.at(arc).value - (is_on_host(arc) ? 1 : 0); };
  const auto node_id = [&](ArcId arc) {
    return fmt::format("\"{}-{:016x}\"", is_on_host(arc) ? 'H' : 'S', node_guid(arc));
  };
  const auto description = [&](ArcId arc) {
    const std::string name = plain_name(fabric.devices[fabric.tail(arc).device].name);
    return is_on_host(arc) ? name + ' ' + interface_name(fabric, arc) : name;
  };
  std::string text = "# Written by railfab: the planned cabling, as ibnetdiscover prints it.\n";
  const auto add_node = [&](std::span<const ArcId> arcs, int ports) {
    const ArcId own = arcs.front();
    fmt::format_to(std::back_inserter(text), "\n{}{}guid={:#018x}\n{}\t{} {}\t\t# \"{}\"\n",
                   guids.at(own).is_made_up ? "# made-up GUID\n" : "",
                   is_on_host(own) ? "ca" : "switch", node_guid(own),
                   is_on_host(own) ? "Ca" : "Switch", ports, node_id(own), description(own));
    for (const ArcId arc : arcs) {
      fmt::format_to(std::back_inserter(text), "[{}]\t{}[{}]\t\t# \"{}\"\n", numbers.at(arc),
                     node_id(reversed(arc)), numbers.at(reversed(arc)), description(reversed(arc)));
    }
  };
  for (const DeviceId id : subnet.switches) {
    const int ports =
        fabric.networks[subnet.network].tiers[fabric.devices[id].tier - 1].model.ports.value;
    int highest = std::min(ports, kMostIbPorts);
    for (const ArcId arc : fabric.arcs_from(id)) {
      highest = std::max(highest, numbers.at(arc));
    }
    add_node(fabric.arcs_from(id), highest);
  }
  for (const ArcId& arc : subnet.host_ports) {
    add_node({&arc, 1}, 1);
  }
  return text;
}

}  // namespace railfab
