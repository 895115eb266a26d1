#include "model/topology/custom_checks.h"

#include <fmt/core.h>

#include <map>

namespace railfab {
namespace {

constexpr std::size_t kMostCableWarnings = 20;

std::pair<int, int> commonest(const std::map<int, int>& counts) {
  // Ties go to the larger value: a missing row is likelier than an extra one.
  return *std::ranges::max_element(
      counts, {}, [](const auto& entry) { return std::pair{entry.second, entry.first}; });
}

}  // namespace

int require_equal_link_counts(const LinkList& list, const std::vector<int>& servers,
                              const std::vector<int>& tiers) {
  std::map<int, int> counts;
  for (const int server : servers) {
    ++counts[static_cast<int>(list.devices[server].ends.size())];
  }
  const int usual = commonest(counts).first;
  for (const int server : servers) {
    const ListedDevice& device = list.devices[server];
    if (std::ssize(device.ends) == usual) {
      continue;
    }
    Diagnostic problem{
        "missing_link", list.where(server),
        fmt::format("{} has {}, and the other servers have {}", in_quotes(device.name),
                    counted(std::ssize(device.ends), "link"), usual),
        "add the missing rows, or remove the extra ones"};
    for (int other = 0; other < std::ssize(list.devices); ++other) {
      if (tiers[other] == 2 && list.devices[other].ends.size() == 1) {
        problem.where = list.where(other);
        problem.fix = fmt::format("{} on this row has no other link; is it misspelt?",
                                  in_quotes(list.devices[other].name));
      }
    }
    throw InputError(problem);
  }
  return usual;
}

void warn_of_odd_cables(const LinkList& list, const std::vector<int>& servers,
                        const std::vector<int>& tiers, int links_per_nic, Warnings& warnings) {
  const std::size_t most = warnings.size() + kMostCableWarnings;
  std::map<int, std::size_t> most_links;
  for (std::size_t device = 0; device < tiers.size(); ++device) {
    most_links[tiers[device]] =
        std::max(most_links[tiers[device]], list.devices[device].ends.size());
  }
  for (int device = 0; device < std::ssize(list.devices) && warnings.size() < most; ++device) {
    const std::size_t links = list.devices[device].ends.size();
    if (tiers[device] > 0 &&
        (links == 1 || (tiers[device] > 1 && 4 * links <= most_links[tiers[device]]))) {
      warnings.push_back({"lone_link", list.where(device),
                          fmt::format("{} has only {}, and is taken for a switch",
                                      in_quotes(list.devices[device].name),
                                      counted(static_cast<int>(links), "link")),
                          "correct its name, or list it in other_hosts"});
    }
  }
  std::map<int, std::map<int, int>> rails_on_leaf;
  const auto for_each_nic_link = [&](auto visit) {
    for (const int server : servers) {
      const auto& ends = list.devices[server].ends;
      for (int i = 0; i < std::ssize(ends); ++i) {
        visit(server, ends[i], i / links_per_nic);
      }
    }
  };
  for_each_nic_link(
      [&](int /*server*/, ListedEnd end, int rail) { ++rails_on_leaf[list.peer(end)][rail]; });
  for_each_nic_link([&](int server, ListedEnd end, int rail) {
    const auto& rails = rails_on_leaf[list.peer(end)];
    const auto [usual, count] = commonest(rails);
    if (count >= 3 * rails.at(rail) && warnings.size() < most) {
      warnings.push_back(
          {"wrong_rail", list.where(end),
           fmt::format("port {} of {} is on rail {}, and {} carries rail {}",
                       in_quotes(list.port(end)), in_quotes(list.devices[server].name), rail,
                       in_quotes(list.devices[list.peer(end)].name), usual),
           "check this row, or the cable"});
    }
  });
}

void warn_of_unused_links(const LinkList& list, const std::vector<int>& tiers, Warnings& warnings) {
  const auto is_sideways = [&](const ListedLink& link) {
    return tiers[link.devices[0]] == tiers[link.devices[1]];
  };
  if (const auto first = std::ranges::find_if(list.links, is_sideways); first != list.links.end()) {
    warnings.push_back(
        {"unused_link",
         {list.path, first->line},
         fmt::format("routes go up and then down, so they leave out {} within a tier, such as this",
                     counted(std::ranges::count_if(list.links, is_sideways), "link"))});
  }
}

}  // namespace railfab
