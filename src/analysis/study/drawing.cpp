#include "analysis/study/drawing.h"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>

namespace railfab {
namespace {

constexpr int kMostNodesInATier = 32;

using GroupKey = std::array<int, 3>;
using DrawnGroups = std::map<GroupKey, std::vector<DeviceId>>;

// The finest of several groupings that is few enough.
DrawnGroups group_tier(const Fabric& fabric, const std::vector<DeviceId>& tier) {
  const int pods_in_a_node = divide_up(fabric.networks[kBackend].pods, kMostNodesInATier);
  const int slots_in_a_node = divide_up(fabric.devices[tier.back()].slot + 1, kMostNodesInATier);
  const bool by_group =
      fabric.is_host(tier.front()) || fabric.networks[kBackend].routing != RoutingRule::up_down;
  const std::array<std::function<GroupKey(const Device&)>, 5> groupings{
      [](const Device& d) { return GroupKey{d.slot}; },
      [&](const Device& d) {
        return by_group ? GroupKey{d.group < 0 ? d.slot : d.group}
                        : GroupKey{d.plane, d.pod < 0 ? d.zone : d.pod, d.rail};
      },
      [&](const Device& d) { return GroupKey{d.pod < 0 ? d.slot : d.pod / pods_in_a_node}; },
      [&](const Device& d) { return GroupKey{by_group ? d.slot : d.plane}; },
      [&](const Device& d) { return GroupKey{d.slot / slots_in_a_node}; },
  };
  DrawnGroups groups;
  for (const auto& key_of : groupings) {
    groups.clear();
    for (const DeviceId device : tier) {
      groups[key_of(fabric.devices[device])].push_back(device);
    }
    if (groups.size() <= kMostNodesInATier) {
      break;
    }
  }
  return groups;
}

int shared_label(const Fabric& fabric, const std::vector<DeviceId>& members, int Device::* label) {
  const int first = fabric.devices[members.front()].*label;
  const auto same = [&](DeviceId device) { return fabric.devices[device].*label == first; };
  return std::ranges::all_of(members, same) ? first : kNoLabel;
}

std::string label_for(const Fabric& fabric, const std::vector<DeviceId>& members) {
  const std::string& first = fabric.devices[members.front()].name;
  if (members.size() == 1) {
    return first;
  }
  if (index_of(members.back()) - index_of(members.front()) + 1 == members.size()) {
    return first + '-' + fabric.devices[members.back()].name;
  }
  std::vector<std::string> parts;
  for (const auto& [name, label] :
       {std::pair{"plane", &Device::plane}, std::pair{"pod", &Device::pod},
        std::pair{"rail", &Device::rail}}) {
    const int value = shared_label(fabric, members, label);
    if (value != kNoLabel && (label != &Device::plane || fabric.networks[kBackend].planes > 1)) {
      parts.push_back(fmt::format("{} {}", name, value));
    }
  }
  return parts.empty() ? first + " and others" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Drawing draw_backend(const Fabric& fabric) {
  const Network& network = fabric.networks[kBackend];
  std::map<int, std::vector<DeviceId>> tiers;
  for (const auto devices : {fabric.server_ids(), network.switches}) {
    for (const DeviceId device : devices) {
      if (fabric.chassis(device) == device) {
        tiers[fabric.devices[device].tier].push_back(device);
      }
    }
  }
  Drawing drawing;
  IdVector<DeviceId, int> node_of(fabric.devices.size());
  for (const auto& [tier, devices] : tiers) {
    DrawnGroups groups = group_tier(fabric, devices);
    for (const DeviceId node : tier == 0 ? network.nodes : IdRange<DeviceId>{}) {
      groups[{INT32_MAX}].push_back(node);
    }
    for (const auto& [key, members] : groups) {
      for (const DeviceId device : members) {
        node_of[device] = static_cast<int>(drawing.nodes.size());
      }
      drawing.nodes.push_back(
          {label_for(fabric, members), tier, fabric.devices[members.front()].role,
           static_cast<int>(members.size()), shared_label(fabric, members, &Device::rail)});
    }
  }
  std::map<std::pair<int, int>, Drawing::Edge> edges;
  for (const LinkId id : network.links) {
    const Link& link = fabric.links[id];
    const int rail = fabric.server_ids().contains(link.a.device)
                         ? link.a.port
                         : fabric.devices[link.a.device].rail;
    const auto [a, b] =
        std::minmax(node_of[fabric.chassis(link.a.device)], node_of[fabric.chassis(link.b.device)]);
    if (a == b) {
      continue;
    }
    Drawing::Edge& edge = edges.try_emplace({a, b}, Drawing::Edge{a, b, 0, rail}).first->second;
    ++edge.links;
    edge.rail = edge.rail == rail ? rail : kNoLabel;
  }
  for (const auto& [ends, edge] : edges) {
    drawing.edges.push_back(edge);
  }
  return drawing;
}

}  // namespace railfab
