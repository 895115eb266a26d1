// The spec's keys that follow from the cables.
#include <fmt/format.h>

#include "analysis/adopt/steps.h"
#include "analysis/evidence/log_line.h"
#include "core/host_list_writer.h"
#include "model/topology/custom_roles.h"

namespace railfab {
namespace {

/// The usual speed of the hosts' links.
BitRate fill_in_speeds(Cabling& cabling, Remarks& remarks, bool& is_assumed) {
  std::map<bool, std::map<BitRate, int>> votes;
  for (const SiteCable& cable : cabling.cables) {
    if (cable.speed != BitRate{}) {
      ++votes[cabling.joins_switches(cable)][cable.speed];
    }
  }
  is_assumed = !votes.contains(false);
  const BitRate of_hosts = votes.empty() ? gbps(400) : commonest_of(votes.begin()->second);
  Remark unknown{"speeds", fmt::format("Cables of unknown speed run as their like do, or else at "
                                       "the NIC links' {}",
                                       to_text(of_hosts))};
  for (SiteCable& cable : cabling.cables) {
    if (cable.speed != BitRate{}) {
      continue;
    }
    unknown.items.push_back(cable.text());
    // One that stays empty follows `nic_speed`, so that one edit corrects all.
    if (const auto like = votes.find(cabling.joins_switches(cable)); like != votes.end()) {
      cable.speed = commonest_of(like->second);
      cable.note = cable.note.empty() ? "speed not seen" : cable.note;
    }
  }
  remark_on_items(remarks.unseen, std::move(unknown));
  return of_hosts;
}

// nic3 for nic3p1, and enp24s0 for enp24s0f1np1.
std::string card_of_port(std::string port) {
  for (const std::string_view suffix : {"np", "p", "f"}) {
    const std::string stem = port.substr(0, port.find_last_not_of("0123456789") + 1);
    const std::string card = stem.substr(0, stem.size() - std::min(stem.size(), suffix.size()));
    if (stem != port && stem.ends_with(suffix) && !card.empty() &&
        std::isdigit(static_cast<unsigned char>(card.back())) != 0) {
      port = card;
    }
  }
  return port;
}

/// Neighbouring ports are one NIC's if their names say so, or if they take the planes in turn.
int links_per_nic(const std::vector<CabledPort>& ports, const std::map<std::string, int>& islands) {
  const auto island_at = [&](std::size_t at) { return islands.at(ports[at].far().device); };
  const auto card_at = [&](std::size_t at) { return card_of_port(ports[at].near().port); };
  for (const std::size_t each : {8U, 4U, 2U}) {
    bool by_name = ports.size() % each == 0;
    bool by_plane = by_name && ports.size() > each;
    for (std::size_t at = 1; at < ports.size(); ++at) {
      by_name = by_name && (card_at(at) == card_at(at - 1)) == (at % each != 0);
      for (std::size_t leg = 0; leg < std::min(at, each); ++leg) {
        by_plane = by_plane && (island_at(at) == island_at(leg)) == (at % each == leg);
      }
    }
    if (by_name || by_plane) {
      return static_cast<int>(each);
    }
  }
  return 1;
}

bool is_linux_name(const std::string& name, std::size_t longest) {
  return !name.empty() && name.size() <= longest && listable_name(name) == name &&
         std::isalpha(static_cast<unsigned char>(name[0])) != 0;
}

/// The name of each port, if all servers that give them agree. `name_of` is empty where unknown.
template <class NameOf>
void add_port_names(SpecEntries& entries, const char* key, const PortsByDevice& ports,
                    const NameSet& servers, NameOf name_of) {
  std::set<std::vector<std::string>> lists;
  for (const std::string& server : servers) {
    std::vector<std::string> names;
    std::ranges::transform(ports.at(server), std::back_inserter(names), name_of);
    if (std::ranges::count(names, "") == 0) {
      lists.insert(std::move(names));
    }
  }
  if (lists.size() == 1 &&
      std::set(lists.begin()->begin(), lists.begin()->end()).size() == lists.begin()->size()) {
    entries.push_back({key, fmt::format("[{}]", fmt::join(*lists.begin(), ", ")), "in rail order"});
  }
}

SpecEntries host_entries(const PortsByDevice& ports, const NameSet& servers,
                         const OwnEvidence& own) {
  constexpr std::size_t kLongestInterface = 15;
  constexpr std::size_t kLongestDevice = 63;
  SpecEntries entries;
  add_port_names(entries, "interfaces", ports, servers, [&](const CabledPort& port) {
    const KnownPort* known = own.of(port.near());
    std::string name = port.near().port;
    if (port.cable->is_infiniband) {
      name = known == nullptr ? "" : known->facts.interface;
    }
    return is_linux_name(name, kLongestInterface) ? name : "";
  });
  add_port_names(entries, "rdma_devices", ports, servers, [&](const CabledPort& port) {
    const KnownPort* known = own.of(port.near());
    std::string name = known == nullptr ? "" : known->facts.device;
    // A description such as HCA-1 is no device's name.
    if (name.empty() && port.cable->is_infiniband && port.near().port.starts_with("mlx")) {
      name = port.near().port;
    }
    return is_linux_name(name, kLongestDevice) ? name : "";
  });
  return entries;
}

/// Empty unless the switches' own output shows it.
std::string switch_system(const Cabling& cabling, const PortsByDevice& ports,
                          const OwnEvidence& own) {
  for (const auto& [name, all] : ports) {
    if (cabling.hosts.contains(name)) {
      continue;
    }
    // Other systems count their Ethernet ports from 1.
    if (all.front().near().port == "Ethernet0") {
      return "sonic";
    }
    if (const Subject* subject = own.of(name)) {
      for (const Document* document : subject->documents) {
        if (document->kind.starts_with("sonic-") || document->kind == "nvue-config" ||
            document->origin.command.starts_with("nv ")) {
          return document->kind.starts_with("sonic-") ? "sonic" : "cumulus";
        }
      }
    }
  }
  return "";
}

std::string quoted_host_list(const std::vector<std::string>& names) {
  return '"' + compact_host_list(names) + '"';
}

SpecEntries backend_entries(const Cabling& cabling, const PortsByDevice& ports,
                            const NameSet& servers, const OwnEvidence& own, Remarks& remarks) {
  const bool is_infiniband = cabling.cables.front().is_infiniband;
  SpecEntries entries{{"topology", "custom", "as it is cabled"},
                      {"technology", is_infiniband ? "infiniband" : "ethernet"}};
  if (const std::string os = switch_system(cabling, ports, own); !os.empty() && !is_infiniband) {
    entries.push_back({"os", os, "by the switches' output"});
  }
  Remark others{"other_hosts",
                "Hosts that are unnamed, named for another job or cabled unlike the servers are "
                "taken to have no GPUs"};
  std::ranges::copy_if(
      cabling.hosts, std::back_inserter(others.items),
      [&](const std::string& host) { return ports.contains(host) && !servers.contains(host); });
  std::ranges::sort(others.items, NaturalOrder());
  if (!others.items.empty()) {
    entries.push_back({"other_hosts", quoted_host_list(others.items)});
  }
  remark_on_items(remarks.inferred, std::move(others));
  return entries;
}

void remark_on_islands(const PortsByDevice& ports, const NameSet& servers,
                       const std::map<std::string, int>& islands, Remarks& remarks) {
  const auto islands_of = [&](const std::string& server) {
    std::set<int> found;
    for (const CabledPort& port : ports.at(server)) {
      found.insert(islands.at(port.far().device));
    }
    return found;
  };
  const std::set<int> first = islands_of(*servers.begin());
  Remark apart{"unjoined",
               fmt::format("No cable is seen that joins some servers' switches to those "
                           "of {}, so no job can span both",
                           *servers.begin())};
  std::ranges::copy_if(servers, std::back_inserter(apart.items),
                       [&](const std::string& server) { return islands_of(server) != first; });
  remark_on_items(remarks.unseen, std::move(apart));
}

}  // namespace

SpecSections describe_cluster(Cabling& cabling, const NameSet& servers, const Dossier& dossier,
                              const OwnEvidence& own, Remarks& remarks) {
  bool is_speed_assumed = false;
  const BitRate link_speed = fill_in_speeds(cabling, remarks, is_speed_assumed);
  const PortsByDevice ports = cabling.ports();
  const auto islands = switch_islands(cabling, ports);
  std::map<int, int> votes;
  for (const std::string& server : servers) {
    ++votes[links_per_nic(ports.at(server), islands)];
  }
  const int each = commonest_of(votes);
  const int nics = static_cast<int>(ports.at(*servers.begin()).size()) / each;
  remarks.inferred.push_back(
      {"servers",
       fmt::format("The servers are the hosts with {} of {}. Ranks follow their names, and rails "
                   "their ports' names",
                   counted(nics, "NIC"), counted(each, "link")),
       {servers.begin(), servers.end()}});
  SpecSections sections{
      .servers = {{"count", std::to_string(servers.size())},
                  {"names", quoted_host_list({servers.begin(), servers.end()}), "in rank order"},
                  {"nics", std::to_string(nics), counted(each, "link") + " each"},
                  {"nic_speed", to_text(link_speed * each), is_speed_assumed ? "ASSUMED" : "seen"}},
      .backend = backend_entries(cabling, ports, servers, own, remarks),
      .hosts = host_entries(ports, servers, own)};
  std::ranges::move(server_insides(dossier, own, servers, nics, remarks),
                    std::back_inserter(sections.servers));
  remark_on_islands(ports, servers, islands, remarks);
  return sections;
}

}  // namespace railfab
