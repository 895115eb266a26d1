// Which of a server's ports are for collectives, and which of the spec's each one is. Healthy
// servers have spare ports that are down, so without names from the spec this goes by likeness: the
// compute NICs are the cards like the fastest ones that are up, on this server and on the others.
#include <bit>

#include "analysis/diagnose/dossier.h"
#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"

namespace railfab {
namespace {

constexpr std::size_t kFewestPeers = 3;

template <class T>
void take_if_known(T& known, const T& told) {
  if (told != T{}) {
    known = told;
  }
}

void merge_port(KnownPort& known, const NicPort& told, const Document& document) {
  NicPort& facts = known.facts;
  const auto take_quoted = [&](auto NicPort::* value, Excerpt NicPort::* source, Quote& quote) {
    if (told.*value != NicPort{}.*value) {
      facts.*value = told.*value;
      quote = document.origin.quote(told.*source);
    }
  };
  // An InfiniBand port works while its IP interface is down.
  const bool is_of_rdma_port = document.kind == "ibstat" || document.kind == "ibv_devinfo";
  if (is_of_rdma_port || facts.link_layer.empty()) {
    take_quoted(&NicPort::state, &NicPort::state_source, known.state);
    take_quoted(&NicPort::rate, &NicPort::rate_source, known.rate);
  } else if (facts.rate == BitRate{}) {
    take_quoted(&NicPort::rate, &NicPort::rate_source, known.rate);
  }
  take_quoted(&NicPort::active_mtu, &NicPort::mtu_source, known.mtu);
  take_quoted(&NicPort::firmware, &NicPort::firmware_source, known.firmware);
  for (const auto text :
       {&NicPort::device, &NicPort::pci_address, &NicPort::model, &NicPort::board,
        &NicPort::card_guid, &NicPort::driver, &NicPort::link_layer, &NicPort::physical_state}) {
    take_if_known(facts.*text, told.*text);
  }
  facts.interface = facts.interface.empty() ? told.interface : facts.interface;
  take_if_known(facts.lid, told.lid);
}

void gather_ports(Subject& subject) {
  const auto port_for = [&](const NicPort& told) -> KnownPort& {
    const KnownPort* known =
        subject.port(told.device.empty() ? told.interface : told.device, told.port);
    return known != nullptr ? subject.ports[known - subject.ports.data()]
                            : subject.ports.emplace_back(KnownPort{{.port = told.port}});
  };
  // Those that name an RDMA device tie it to the interface that the others name.
  for (const bool has_device : {true, false}) {
    for (const auto& listing : subject.all<NicListing>()) {
      for (const NicPort& told : listing->ports) {
        if (told.device.empty() != has_device && (has_device || !told.interface.empty())) {
          merge_port(port_for(told), told, *listing.document);
        }
      }
    }
    for (const auto& table :
         has_device ? subject.all<GidTable>() : std::vector<Exhibit<GidTable>>{}) {
      for (const Gid& gid : table->gids) {
        const NicPort told{.device = gid.device, .port = gid.port, .interface = gid.interface};
        merge_port(port_for(told), told, *table.document);
      }
    }
  }
  for (KnownPort& known : subject.ports) {
    const NicPort& facts = known.facts;
    known.name = facts.device.empty() ? facts.interface : facts.device;
    known.name += facts.port > 1 ? ":" + std::to_string(facts.port) : "";
  }
}

/// A port that is up at an unknown speed counts as the slowest possible.
BitRate rate_if_up(const KnownPort& known) {
  return known.facts.is_active() ? std::max(known.facts.rate, BitRate{1}) : BitRate{};
}

using RatesByName = std::map<std::string, std::vector<BitRate>>;

/// What kind of card a port is on.
std::string card_class(const Subject& subject, const KnownPort& known) {
  const NicPort& facts = known.facts;
  const auto on_card = std::ranges::count_if(subject.ports, [&](const KnownPort& other) {
    return !facts.card_guid.empty() && other.facts.card_guid == facts.card_guid;
  });
  const char* by_name = facts.interface.starts_with("ib") ? "InfiniBand" : "Ethernet";
  return facts.model + " " + facts.board + " " +
         (facts.link_layer.empty() ? by_name : facts.link_layer) + " " + std::to_string(on_card);
}

/// In the order of their slots.
std::vector<KnownPort*> guess_compute_ports(Subject& subject, const RatesByName& fleet,
                                            std::optional<NicComplement> wanted) {
  struct Guess {
    KnownPort* port;
    std::string card;
    BitRate usual;
    bool has_peers = false;
  };
  std::vector<Guess> all;
  std::map<std::pair<BitRate, std::string>, int> counts;
  for (KnownPort& known : subject.ports) {
    if (!known.facts.device.empty() && !known.facts.state.empty()) {
      const std::vector<BitRate>& rates = fleet.at(known.name);
      const bool has_peers = rates.size() >= kFewestPeers;
      all.push_back({&known, card_class(subject, known),
                     has_peers ? rates[rates.size() / 2] : rate_if_up(known), has_peers});
      ++counts[{all.back().usual, all.back().card}];
    }
  }
  if (counts.empty() || counts.rbegin()->first.first == BitRate{}) {
    return {};
  }
  const auto& [best, full_speed] = *std::ranges::max_element(
      counts, {}, [](const auto& each) { return std::pair(each.first.first, each.second); });
  std::erase_if(all, [&](const Guess& each) { return each.card != best.second; });
  // Servers have 2, 4 or 8 compute NICs, so beside a full set the few others are spares.
  const bool is_full_set = wanted ? full_speed >= wanted->count
                                  : std::has_single_bit(static_cast<unsigned>(full_speed)) &&
                                        std::ssize(all) < std::ptrdiff_t{2} * full_speed;
  std::erase_if(all, [&](const Guess& each) {
    return each.usual < best.first && (is_full_set || (each.has_peers && !wanted));
  });
  std::vector<KnownPort*> chosen;
  for (const Guess& each : all) {
    each.port->is_compute = true;
    each.port->is_surely_compute = each.has_peers || wanted;
    each.port->due_rate = wanted ? wanted->speed : best.first;
    chosen.push_back(each.port);
  }
  const bool has_slots =
      std::ranges::none_of(chosen, [](auto* port) { return port->facts.pci_address.empty(); });
  std::ranges::sort(chosen, [&](const KnownPort* a, const KnownPort* b) {
    return has_slots && a->facts.pci_address != b->facts.pci_address
               ? a->facts.pci_address < b->facts.pci_address
               : naturally_before(a->name, b->name);
  });
  return chosen;
}

void plan_port(KnownPort& known, const Fabric& fabric, ArcId arc) {
  known.arc = arc;
  known.name = port_name(fabric, arc);
  known.due_rate = fabric.speed(arc);
  known.is_compute = known.is_surely_compute =
      fabric.is_host(fabric.tail(arc).device) && fabric.network_of(link_of(arc)) == kBackend;
}

void match_to_plan(Subject& subject, const Spec& spec, const Fabric& fabric,
                   const RatesByName& fleet) {
  const bool is_server = fabric.server_ids().contains(subject.id);
  std::vector<KnownPort> unlisted;
  std::vector<ArcId> backend;
  for (const ArcId arc : fabric.arcs_from(subject.id)) {
    const NicPort planned{.device = host_rdma_device(spec, fabric, arc),
                          .interface = linux_interface_name(spec, fabric, arc)};
    if (is_server && fabric.network_of(link_of(arc)) == kBackend) {
      backend.push_back(arc);
    }
    const KnownPort* known = subject.port(planned.device);
    const bool shares_device = known != nullptr && known->arc != kNoId<ArcId>;
    if (shares_device) {
      known = subject.port(planned.device, fabric.tail(arc).leg + 1);
    }
    known = known == nullptr ? subject.port(planned.interface) : known;
    // A bond or a multi-plane NIC shows all its links as one port.
    if (shares_device && (known == nullptr || known->arc != kNoId<ArcId>)) {
      continue;
    }
    KnownPort& port = known != nullptr
                          ? subject.ports[known - subject.ports.data()]
                          : unlisted.emplace_back(KnownPort{.facts = planned, .is_listed = false});
    port.facts.interface = port.facts.interface.empty() ? planned.interface : port.facts.interface;
    plan_port(port, fabric, arc);
  }
  const bool has_names =
      !spec.hosts.rdma_devices.empty() || spec.hosts.interfaces.contains("backend");
  if (!backend.empty() && !has_names && subject.compute_ports().empty()) {
    const auto guessed = guess_compute_ports(
        subject, fleet,
        NicComplement{static_cast<int>(backend.size()), fabric.speed(backend.front())});
    subject.has_assumed_ports = guessed.size() == backend.size();
    for (std::size_t index = 0; subject.has_assumed_ports && index < guessed.size(); ++index) {
      plan_port(*guessed[index], fabric, backend[index]);
    }
    std::erase_if(unlisted,
                  [&](const KnownPort& port) { return port.is_compute && !guessed.empty(); });
  }
  subject.ports.insert(subject.ports.end(), unlisted.begin(), unlisted.end());
}

}  // namespace

void identify_ports(Dossier& dossier, const Spec* spec, const Fabric* fabric,
                    std::optional<NicComplement> nics) {
  RatesByName fleet;
  for (auto& [name, subject] : dossier.subjects) {
    gather_ports(subject);
    for (const KnownPort& known : subject.ports) {
      if (!known.facts.state.empty()) {
        fleet[known.name].push_back(rate_if_up(known));
      }
    }
  }
  for (auto& [name, rates] : fleet) {
    std::ranges::sort(rates);
  }
  std::optional<NicComplement> planned;
  if (fabric != nullptr) {
    require_fitting_host_names(*spec, *fabric);
    const Network& backend = fabric->networks[kBackend];
    planned = {backend.nics_per_server * backend.links_per_nic,
               backend.nic_speed / backend.links_per_nic};
  }
  std::map<std::pair<int, BitRate>, std::size_t> complements;
  std::size_t servers = 0;
  for (auto& [name, subject] : dossier.subjects) {
    if (subject.id != kNoId<DeviceId>) {
      subject.wanted = fabric->server_ids().contains(subject.id) ? planned : std::nullopt;
      match_to_plan(subject, *spec, *fabric, fleet);
      continue;
    }
    // A host that the spec lacks may be no GPU server.
    subject.wanted = name.empty() && planned ? planned : nics;
    if (const auto guessed = guess_compute_ports(subject, fleet, subject.wanted);
        !guessed.empty()) {
      ++complements[{static_cast<int>(guessed.size()), guessed.front()->due_rate}];
      ++servers;
    }
  }
  for (const auto& [usual, count] : complements) {
    if (2 * count <= servers || servers < kFewestPeers) {
      continue;
    }
    for (auto& [name, subject] : dossier.subjects) {
      // With half as many or fewer, it is another kind of server.
      if (!subject.wanted && 2 * std::ssize(subject.compute_ports()) > usual.first) {
        subject.wanted = {usual.first, usual.second};
      }
    }
  }
}

}  // namespace railfab
