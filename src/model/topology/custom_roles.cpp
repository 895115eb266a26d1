#include "model/topology/custom_roles.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <unordered_map>

namespace railfab {
namespace {

constexpr int kMostListedTiers = 8;

using Families = std::map<std::string, std::vector<int>>;

template <class KeyOf>
Families group_devices(const LinkList& list, KeyOf key_of) {
  Families families;
  for (int device = 0; device < std::ssize(list.devices); ++device) {
    families[key_of(list.devices[device])].push_back(device);
  }
  return families;
}

Families families_by_name(const LinkList& list) {
  return group_devices(list, [](const ListedDevice& device) { return name_family(device.name); });
}

// Among families of the right size, the one that has the expected links and a server's name.
int likelihood(const LinkList& list, const std::vector<int>& family, const NetworkSpec& network) {
  const auto expected = network.nics.value * network.links_per_nic();
  const auto fits = [&](int device) { return std::ssize(list.devices[device].ends) == expected; };
  const std::string name = to_lower(list.devices[family.front()].name);
  const auto hints = [&](const char* word) { return name.find(word) != std::string::npos; };
  return (2 * std::ranges::count_if(family, fits) > std::ssize(family) ? 3 : 0) +
         (std::ranges::any_of(std::array{"gpu", "node", "host", "dgx", "server", "srv", "compute"},
                              hints)
              ? 1
              : 0) +
         (std::ranges::none_of(std::array{"leaf", "spine", "core", "sw", "tor"}, hints) ? 1 : 0);
}

[[noreturn]] void refuse_to_guess(const LinkList& list, const Families& by_name,
                                  const ServerSpec& servers) {
  std::vector<std::string> found;
  for (const auto& [family, members] : by_name) {
    if (found.size() < 8) {
      found.push_back(
          fmt::format("{} like {}", members.size(), in_quotes(list.devices[members.front()].name)));
    }
  }
  // A family that is just too large usually holds a misspelt name, which has few links.
  const auto too_large = std::ranges::find(
      by_name, servers.count.value + 1, [](const auto& entry) { return std::ssize(entry.second); });
  Position where = servers.count.where;
  if (too_large != by_name.end()) {
    const auto links = [&](int device) { return list.devices[device].ends.size(); };
    const auto [fewest, most] = std::ranges::minmax(too_large->second, {}, links);
    where = links(fewest) < links(most) ? list.where(fewest) : where;
  }
  throw InputError({"unknown_servers", where,
                    fmt::format("it is not clear which {} devices of {} are the servers: it has {}",
                                servers.count.value, list.path, fmt::join(found, ", ")),
                    "correct servers.count or a misspelt name, or list them in servers.names"});
}

std::vector<int> find_named(const LinkList& list, const std::vector<std::string>& names,
                            const Position& where) {
  std::unordered_map<std::string, int> ids;
  for (int device = 0; device < std::ssize(list.devices); ++device) {
    ids.emplace(to_lower(list.devices[device].name), device);
  }
  std::vector<int> found;
  for (const auto& name : names) {
    const auto id = ids.find(to_lower(name));
    if (id == ids.end()) {
      throw InputError({"missing_link", where,
                        fmt::format("{} has no link in {}", in_quotes(name), list.path),
                        "add its links, or correct the name"});
    }
    found.push_back(id->second);
  }
  return found;
}

}  // namespace

std::string name_family(std::string_view name) {
  std::string family;
  for (const char c : to_lower(name)) {
    const bool digit = c >= '0' && c <= '9';
    family += digit ? std::string(family.ends_with('#') ? 0 : 1, '#') : std::string(1, c);
  }
  return family;
}

bool is_named_as_leaf(std::string_view name) {
  const std::string family = name_family(name);
  return family.ends_with("leaf#") || family.find("leaf-#") != std::string::npos;
}

std::vector<int> find_listed_servers(const LinkList& list, const std::vector<std::string>& names,
                                     const ServerSpec& servers, const NetworkSpec& network) {
  if (!names.empty()) {
    return find_named(list, {names.begin(), names.begin() + servers.count.value},
                      servers.count.where);
  }
  const Families by_name = families_by_name(list);
  const auto link_count = [](const ListedDevice& device) {
    return std::to_string(device.ends.size());
  };
  for (const Families& families : {by_name, group_devices(list, link_count)}) {
    std::multimap<int, std::vector<int>, std::greater<>> candidates;
    for (const auto& [key, members] : families) {
      if (std::ssize(members) == servers.count.value) {
        candidates.emplace(likelihood(list, members, network), members);
      }
    }
    if (!candidates.empty() && candidates.begin()->first > 0 &&
        candidates.count(candidates.begin()->first) == 1) {
      auto found = candidates.begin()->second;
      std::ranges::sort(found, naturally_before,
                        [&](int device) { return to_lower(list.devices[device].name); });
      return found;
    }
  }
  refuse_to_guess(list, by_name, servers);
}

std::vector<int> find_other_hosts(const LinkList& list, const std::vector<int>& servers,
                                  const NetworkSpec& network) {
  const auto named = find_named(list, network.custom.other_hosts, network.where);
  std::set<int> found(named.begin(), named.end());
  for (const auto& [family, members] : families_by_name(list)) {
    const auto is_family = [&, &name = family](const char* role) { return name.ends_with(role); };
    if (std::ranges::any_of(std::array{"manager#", "ufm#", "storage#", "frontend#", "management#"},
                            is_family)) {
      found.insert(members.begin(), members.end());
    }
  }
  for (const int server : servers) {
    found.erase(server);
  }
  return {found.begin(), found.end()};
}

std::vector<int> find_tiers(const LinkList& list, const std::vector<int>& hosts) {
  std::vector<int> tiers(list.devices.size(), -1);
  for (const int host : hosts) {
    tiers[host] = 0;
  }
  std::vector<int> queue = hosts;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const int device = queue[i];
    for (const ListedEnd end : list.devices[device].ends) {
      const int peer = list.peer(end);
      if (tiers[device] == 0 && tiers[peer] == 0) {
        throw InputError(
            {"bad_link", list.where(end), "this row joins two hosts", std::string(kHostLinkFix)});
      }
      if (tiers[peer] < 0 && tiers[device] < kMostListedTiers) {
        tiers[peer] = tiers[device] + 1;
        queue.push_back(peer);
      }
    }
  }
  if (const auto stray = std::ranges::find(tiers, -1); stray != tiers.end()) {
    const auto device = static_cast<int>(stray - tiers.begin());
    throw InputError({"bad_link", list.where(device),
                      fmt::format("{} is not within {} links of any server",
                                  in_quotes(list.devices[device].name), kMostListedTiers),
                      "correct the names in this row, or add the missing links"});
  }
  // A leaf that is not filled yet is told by its name, and brings its neighbours down with it.
  std::erase_if(queue, [&](int device) {
    return tiers[device] < 2 || !is_named_as_leaf(list.devices[device].name);
  });
  for (const int leaf : queue) {
    tiers[leaf] = 1;
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const ListedEnd end : list.devices[queue[i]].ends) {
      if (const int peer = list.peer(end); tiers[peer] > tiers[queue[i]] + 1) {
        tiers[peer] = tiers[queue[i]] + 1;
        queue.push_back(peer);
      }
    }
  }
  return tiers;
}

}  // namespace railfab
