// A network that exists, from its link list.
#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "model/topology/builders.h"
#include "model/topology/custom_checks.h"
#include "model/topology/custom_labels.h"
#include "model/topology/custom_roles.h"
#include "model/topology/ports.h"

namespace railfab {
namespace {

constexpr int kMostListedPorts = 8192;
constexpr int kMostListedNicLinks = 128;

class CustomBuilder {
 public:
  explicit CustomBuilder(NetworkDraft& draft)
      : draft_(draft),
        spec_(draft.spec),
        list_(read_link_list(spec_.custom.links, spec_.name, draft.warnings)),
        ids_(list_.devices.size()),
        endpoints_(list_.links.size()) {}

  void build() {
    const auto servers = find_listed_servers(list_, known_server_names(), draft_.servers, spec_);
    const auto nodes = find_other_hosts(list_, servers, spec_);
    std::vector<int> hosts = servers;
    hosts.insert(hosts.end(), nodes.begin(), nodes.end());
    tiers_ = find_tiers(list_, hosts);
    count_nics(require_equal_link_counts(list_, servers, tiers_), servers.front());
    warn_of_odd_cables(list_, servers, tiers_, draft_.network().links_per_nic, draft_.warnings);
    draft_.expect(std::ssize(list_.devices) - std::ssize(hosts), std::ssize(list_.links));
    fill_in_speeds();

    add_switches();
    for (std::size_t rank = 0; rank < servers.size(); ++rank) {
      ids_[servers[rank]] = id_at<DeviceId>(rank);
      draft_.fabric.devices[ids_[servers[rank]]].name = list_.devices[servers[rank]].name;
    }
    for (const int node : nodes) {
      ids_[node] = draft_.add_node(list_.devices[node].name, "node");
    }
    for (const int host : hosts) {
      plug_in(host);
    }
    cable_switches();
    draft_.finish();
    infer_labels(draft_.fabric, draft_.id);
    if (draft_.network().routing == RoutingRule::up_down) {
      warn_of_unused_links(list_, tiers_, draft_.warnings);
    }
  }

 private:
  // The backend's list may name the servers; any later one must use the same names.
  std::vector<std::string> known_server_names() const {
    if (draft_.id == kBackend) {
      return draft_.servers.names;
    }
    std::vector<std::string> names;
    for (const DeviceId server : draft_.fabric.server_ids()) {
      names.push_back(draft_.fabric.devices[server].name);
    }
    return names;
  }

  void count_nics(int links, int example) {
    const int nics = spec_.nics_given ? spec_.nics.value : divide_up(links, spec_.links_per_nic());
    const int each = links / nics;
    if (links % nics != 0 || links > kMostListedNicLinks ||
        (spec_.links_per_nic() > 1 && each != spec_.links_per_nic())) {
      throw InputError({"missing_link", list_.where(example),
                        fmt::format("each server has {}, which does not fit {} of {} each",
                                    counted(links, "link"), counted(nics, "NIC"),
                                    counted(spec_.links_per_nic(), "link")),
                        "correct nics or planes in the spec"});
    }
    draft_.network().nics_per_server = nics;
    draft_.network().links_per_nic = each;
  }

  void fill_in_speeds() {
    const BitRate nic_link = spec_.nic_speed.value / draft_.network().links_per_nic;
    for (ListedLink& link : list_.links) {
      const auto [lower, upper] = std::minmax(tiers_[link.devices[0]], tiers_[link.devices[1]]);
      if (link.speed == BitRate{}) {
        link.speed =
            lower == 0 || spec_.switches.empty()
                ? nic_link
                : std::min(spec_.switch_at(lower).speed.value, spec_.switch_at(upper).speed.value);
      }
    }
  }

  void add_switches() {
    Network& network = draft_.network();
    for (int tier = 1; tier <= std::ranges::max(tiers_); ++tier) {
      std::vector<int> members;
      for (int device = 0; device < std::ssize(tiers_); ++device) {
        if (tiers_[device] == tier) {
          members.push_back(device);
        }
      }
      std::ranges::sort(members, naturally_before,
                        [&](int device) { return std::string_view(list_.devices[device].name); });
      network.tiers.push_back(
          {tier_role(tier), model_for(tier, members), static_cast<int>(members.size())});
      for (int slot = 0; slot < std::ssize(members); ++slot) {
        ids_[members[slot]] = draft_.add_switch(
            {.name = list_.devices[members[slot]].name, .tier = tier, .slot = slot, .block = slot});
        number_ports(members[slot], network.tiers.back().model);
      }
    }
  }

  // Without a switch in the spec: one with just the ports that the list uses.
  SwitchSpec model_for(int tier, const std::vector<int>& members) const {
    if (!spec_.switches.empty()) {
      return spec_.switch_at(tier);
    }
    SwitchSpec model = spec_.custom.unnamed_switch;
    for (const int device : members) {
      const auto& ends = list_.devices[device].ends;
      model.ports.value =
          std::clamp(static_cast<int>(ends.size()), model.ports.value, kMostListedPorts);
      for (const ListedEnd end : ends) {
        model.speed.value = std::max(model.speed.value, list_.links[end.link].speed);
      }
    }
    return model;
  }

  // Ports go down first, then across and up, as other layers expect.
  void number_ports(int device, const SwitchSpec& model) {
    std::array<std::vector<ListedEnd>, 3> sides;
    for (const ListedEnd end : list_.devices[device].ends) {
      sides[tiers_[list_.peer(end)] - tiers_[device] + 1].push_back(end);
    }
    int first_port = 0;
    for (const auto& ends : sides) {
      if (ends.empty()) {
        continue;
      }
      const ListedEnd fastest =
          std::ranges::max(ends, {}, [&](ListedEnd end) { return list_.links[end.link].speed; });
      const BitRate speed = list_.links[fastest.link].speed;
      if (speed > model.speed.value) {
        throw InputError({"bad_link", list_.where(fastest),
                          fmt::format("this {} link is faster than the switch's {} ports",
                                      to_text(speed), to_text(model.speed.value)),
                          "correct the speed, or the switch in the spec"});
      }
      const PortGroup group{speed, spec_.switches.empty() ? 1 : legs_at(model, speed).value_or(1),
                            first_port, static_cast<int>(ends.size())};
      first_port += group.ports();
      if (first_port > model.ports.value) {
        throw InputError({"too_many_links", list_.where(ends.back()),
                          fmt::format("{} has more links than its {} ports carry",
                                      in_quotes(list_.devices[device].name), model.ports.value),
                          "remove the extra rows, or correct the switch in the spec"});
      }
      for (int i = 0; i < group.links; ++i) {
        endpoints_[ends[i].link][ends[i].side] = group.endpoint(ids_[device], i);
      }
    }
    if (int& most = draft_.network().host_links_per_leaf; tiers_[device] == 1) {
      most = std::max(most, static_cast<int>(sides[0].size()));
    }
  }

  void name_ports(LinkId id, ListedEnd lower) {
    draft_.fabric.links[id].speed = list_.links[lower.link].speed;
    draft_.fabric.port_names[upward(id)] = list_.port(lower);
    draft_.fabric.port_names[downward(id)] = list_.port({lower.link, 1 - lower.side});
  }

  void plug_in(int host) {
    const auto& ends = list_.devices[host].ends;
    const std::size_t each = draft_.network().links_per_nic;
    for (std::size_t first = 0; first < ends.size(); first += each) {
      const auto own = std::span(ends).subspan(first, std::min(each, ends.size() - first));
      std::vector<Endpoint> ports;
      BitRate speed;
      for (const ListedEnd end : own) {
        ports.push_back(endpoints_[end.link][1 - end.side]);
        speed += list_.links[end.link].speed;
      }
      const IdRange<LinkId> links{draft_.fabric.links.next_id()};
      draft_.add_nic(ids_[host], static_cast<int>(first / each), ports);
      for (std::size_t i = 0; i < own.size(); ++i) {
        name_ports(links[i], own[i]);
      }
      fastest_nic_ = std::max(fastest_nic_, speed);
    }
    draft_.network().nic_speed = fastest_nic_;
  }

  void cable_switches() {
    for (int index = 0; index < std::ssize(list_.links); ++index) {
      const auto& devices = list_.links[index].devices;
      const int lower = tiers_[devices[0]] <= tiers_[devices[1]] ? 0 : 1;
      if (tiers_[devices[lower]] > 0) {
        name_ports(
            draft_.fabric.links.add({endpoints_[index][lower], endpoints_[index][1 - lower]}),
            {index, lower});
      }
    }
  }

  NetworkDraft& draft_;
  const NetworkSpec& spec_;
  LinkList list_;
  /// These three go by the list's own numbering.
  std::vector<int> tiers_;
  std::vector<DeviceId> ids_;
  std::vector<std::array<Endpoint, 2>> endpoints_;
  BitRate fastest_nic_;
};

}  // namespace

void add_custom(NetworkDraft& draft) { CustomBuilder(draft).build(); }

}  // namespace railfab
