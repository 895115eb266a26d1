// Each end of a cable knows its own port's name, and hears only what the other announces: a name,
// an alias or a MAC address. So a cable takes each port's name from that port's own device.
#include "analysis/adopt/steps.h"
#include "analysis/diagnose/file_names.h"
#include "analysis/evidence/log_line.h"
#include "core/short_names.h"

namespace railfab {
namespace {

std::string listable_port(const std::string& name) {
  constexpr std::size_t kLongestPort = 100;  // In bytes, as a link list allows.
  return name.size() > kLongestPort ? listable_name(name) : printable(name);
}

/// One spelling for each device: without its domain, unless only that tells two apart.
class SiteNames {
 public:
  void hear(const std::string& name) {
    Spellings& known =
        known_.try_emplace(key_of(name), Spellings{without_domain(name)}).first->second;
    if (without_domain(name) != name) {
      known.with_domains.insert(to_lower(name));
    }
  }
  bool is_ambiguous(const std::string& name) const {
    const auto found = known_.find(key_of(name));
    return found != known_.end() && found->second.with_domains.size() > 1;
  }
  std::string usual(const std::string& name) {
    hear(name);
    return listable_name(is_ambiguous(name) ? to_lower(name) : known_.at(key_of(name)).first);
  }

 private:
  struct Spellings {
    std::string first;
    std::set<std::string> with_domains;
  };
  static std::string key_of(const std::string& name) {
    return to_lower(listable_name(without_domain(name)));
  }

  std::map<std::string, Spellings> known_;
};

struct Sighting {
  CablePlug near;
  std::string peer;
  const PortNeighbor* heard;
  bool is_nameless = false;
  const Sighting* answer = nullptr;

  /// A description of several words, or one that names a device and port, is no port's name.
  std::string far_port() const {
    const std::string& description = heard->peer_description;
    const bool is_described = is_mac_address(heard->peer_interface) && !description.empty() &&
                              description.find_first_of(" :") == kNotFound;
    return listable_port(is_described ? description : heard->peer_interface);
  }
  bool names(const Sighting& other) const {
    return heard->peer_interface == other.near.port || heard->peer_description == other.near.port;
  }
};

class LldpCables {
 public:
  LldpCables(const Dossier& dossier, Remarks& remarks) : remarks_(remarks) {
    for (const auto& state : dossier.all<DeviceState>()) {
      for (const PortNeighbor& neighbor : neighbors_in(state)) {
        names_.hear(neighbor.peer_device);
      }
    }
    for (const auto& [name, subject] : dossier.subjects) {
      for (const auto& state : subject.all<DeviceState>()) {
        listen(name, state);
      }
    }
  }

  std::vector<SiteCable> cables(std::set<std::string>& nameless) && {
    std::vector<Sighting> sightings = one_for_each_port();
    pair_up(sightings);
    // The surest first, since a port has only one cable.
    for (const Sighting& each : sightings) {
      if (each.answer != nullptr && each.near < each.answer->near) {
        add(each, each.answer->near);
      }
    }
    for (const bool is_nameless : {false, true}) {
      for (const Sighting& each : sightings) {
        if (each.answer == nullptr && each.is_nameless == is_nameless &&
            add(each, {each.peer, each.far_port()}) && is_nameless) {
          nameless.insert(each.peer);
        }
      }
    }
    remark_on_items(remarks_.inferred, std::move(by_order_));
    remark_on_items(remarks_.unseen, {"unnamed_device",
                                      "All hosts that call themselves localhost are taken for one; "
                                      "name them, and collect again. They are behind",
                                      {facing_localhost_.begin(), facing_localhost_.end()}});
    remark_on_items(remarks_.unseen, {"unnamed_device",
                                      "Nothing names the device that some output is from, so it is "
                                      "named after its file",
                                      {unnamed_.begin(), unnamed_.end()}});
    remark_on_items(remarks_.left_out, std::move(shared_));
    remark_on_items(remarks_.left_out, std::move(contradicted_));
    remark_on_items(remarks_.left_out, std::move(ambiguous_));
    return std::move(cables_);
  }

 private:
  static std::span<const PortNeighbor> neighbors_in(const Exhibit<DeviceState>& state) {
    return state->neighbors ? std::span(*state->neighbors) : std::span<const PortNeighbor>{};
  }

  void listen(std::string name, const Exhibit<DeviceState>& state) {
    const Origin& origin = state.origin();
    if (!state->neighbors) {
      return;
    }
    if (name.empty() || name.starts_with("the host from line")) {
      name = listable_name(stem_of(origin.where.file) +
                           (name.empty() ? "" : name.substr(name.rfind(' '))));
      name = *unnamed_.insert(name.empty() ? "unnamed" : name).first;
    } else if (names_.is_ambiguous(name)) {
      name = origin.host.empty() ? stem_of(origin.where.file) : origin.host;
      if (name == without_domain(name)) {
        ambiguous_.items.push_back(origin.where.file);
        return;
      }
    }
    const std::string device = names_.usual(name);
    // A later listing of a port replaces an earlier one.
    std::set<std::string> renewed;
    for (const PortNeighbor& neighbor : neighbors_in(state)) {
      const CablePlug near{device, listable_port(neighbor.interface)};
      const bool is_nameless = is_mac_address(neighbor.peer_device);
      const std::string peer = names_.usual(neighbor.peer_device);
      if (to_lower(without_domain(peer)) == "localhost") {
        facing_localhost_.insert(near.text());
      }
      if (renewed.insert(near.port).second) {
        heard_[near].clear();
      }
      if (peer != device && !near.port.empty()) {
        heard_[near].push_back({near, peer, &neighbor, is_nameless});
      }
    }
  }

  // A NIC's firmware may speak beside its host, and knows no host name.
  std::vector<Sighting> one_for_each_port() {
    std::vector<Sighting> sightings;
    for (auto& [plug, all] : heard_) {
      if (!std::ranges::all_of(all, &Sighting::is_nameless)) {
        std::erase_if(all, [](const Sighting& each) { return each.is_nameless; });
      }
      if (all.empty()) {
        continue;
      }
      if (std::ranges::count(all, all.front().peer, &Sighting::peer) == std::ssize(all)) {
        sightings.push_back(all.front());
      } else {
        shared_.items.push_back(plug.text());
      }
    }
    return sightings;
  }

  void pair_up(std::vector<Sighting>& sightings) {
    std::map<std::pair<std::string, std::string>, std::vector<Sighting*>> between;
    for (Sighting& each : sightings) {
      between[{each.near.device, each.peer}].push_back(&each);
    }
    for (const auto& [devices, forth] : between) {
      const auto back = between.find({devices.second, devices.first});
      if (devices.first < devices.second && back != between.end()) {
        pair_by_name(forth, back->second);
        pair_by_order(forth, back->second);
      }
    }
  }

  static void pair_by_name(const std::vector<Sighting*>& forth,
                           const std::vector<Sighting*>& back) {
    for (const bool needs_both : {true, false}) {
      for (Sighting* one : forth) {
        for (Sighting* other : back) {
          const bool agree = needs_both ? one->names(*other) && other->names(*one)
                                        : one->names(*other) || other->names(*one);
          if (agree && one->answer == nullptr && other->answer == nullptr) {
            one->answer = other;
            other->answer = one;
          }
        }
      }
    }
  }

  // Aliases and MAC addresses run in the order of their ports' names.
  void pair_by_order(std::vector<Sighting*> forth, std::vector<Sighting*> back) {
    const auto is_paired = [](const Sighting* each) { return each->answer != nullptr; };
    std::erase_if(forth, is_paired);
    std::erase_if(back, is_paired);
    std::ranges::sort(forth, [](const Sighting* a, const Sighting* b) {
      return is_mac_address(a->far_port()) && is_mac_address(b->far_port())
                 ? a->far_port() < b->far_port()
                 : NaturalOrder()(a->far_port(), b->far_port());
    });
    std::ranges::sort(back, NaturalOrder(), [](const Sighting* each) { return each->near.port; });
    for (std::size_t at = 0; at < std::min(forth.size(), back.size()); ++at) {
      forth[at]->answer = back[at];
      back[at]->answer = forth[at];
      if (forth.size() + back.size() > 2) {
        by_order_.items.push_back(forth[at]->near.text() + " to " + back[at]->near.text());
      }
    }
  }

  bool add(const Sighting& sighting, const CablePlug& far) {
    const Sighting* answer = sighting.answer;
    SiteCable cable{.ends = {sighting.near, far},
                    .speed = std::max(sighting.heard->speed,
                                      answer == nullptr ? BitRate{} : answer->heard->speed),
                    .source = sighting.heard->source,
                    .is_seen_from_both_ends = answer != nullptr};
    const auto key = [](const CablePlug& plug) {
      return CablePlug{plug.device, to_lower(plug.port)};
    };
    if (taken_.contains(key(sighting.near)) || taken_.contains(key(far))) {
      if (!sighting.is_nameless) {
        contradicted_.items.push_back(cable.text());
      }
      return false;
    }
    taken_.insert({key(sighting.near), key(far)});
    cables_.push_back(std::move(cable));
    return true;
  }

  Remarks& remarks_;
  SiteNames names_;
  std::map<CablePlug, std::vector<Sighting>> heard_;
  std::set<CablePlug> taken_;
  std::set<std::string> unnamed_;
  std::set<std::string> facing_localhost_;
  std::vector<SiteCable> cables_;
  Remark by_order_{"paired_by_order",
                   "Parallel cables whose ends announce no port names are paired in port order"};
  Remark shared_{"shared_segment", "What ports hear that hear several devices"};
  Remark contradicted_{"contradicted", "Cables to a port that other output gives another cable"};
  Remark ambiguous_{"ambiguous_device", "Output of devices that only a domain would tell apart"};
};

// Nobody need have heard storage-leaf01, and its file is not leaf01's if that has its own.
std::set<std::string> longer_names_in_files(const std::vector<Document>& documents) {
  std::set<std::string> all;
  for (const Document& document : documents) {
    if (document.kind == "lldp") {
      all.insert(to_lower(host_in_file_name(document.origin.where.file)));
    }
  }
  std::set<std::string> longer;
  for (const std::string& name : all) {
    for (auto dash = name.find('-'); dash != kNotFound; dash = name.find('-', dash + 1)) {
      if (all.contains(name.substr(0, dash)) || all.contains(name.substr(dash + 1))) {
        longer.insert(name);
      }
    }
  }
  return longer;
}

}  // namespace

std::vector<SiteCable> lldp_cables(const Dossier& dossier, std::set<std::string>& nameless,
                                   Remarks& remarks) {
  return LldpCables(dossier, remarks).cables(nameless);
}

std::set<std::string> heard_names(const std::vector<Document>& documents) {
  std::set<std::string> names = longer_names_in_files(documents);
  for (const Document& document : documents) {
    if (const auto* topology = std::get_if<IbTopology>(&document.body)) {
      for (const IbLink& link : topology->links) {
        names.insert(to_lower(without_domain(link.far.name)));
      }
    } else if (const auto* state = std::get_if<DeviceState>(&document.body);
               state != nullptr && state->neighbors) {
      for (const PortNeighbor& neighbor : *state->neighbors) {
        names.insert(to_lower(without_domain(neighbor.peer_device)));
      }
    }
  }
  names.erase("");
  return names;
}

}  // namespace railfab
