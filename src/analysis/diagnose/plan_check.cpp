// Hands what the spec's devices say of themselves, in the spec's names, to the checks of
// diagnosis.h.
#include <fmt/format.h>

#include "analysis/diagnose/device_states.h"
#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/drift_check.h"
#include "analysis/diagnose/own_addressing.h"
#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"
#include "plan/config/opensm_subnets.h"

namespace railfab {
namespace {

class PlanCheck {
 public:
  explicit PlanCheck(Examination& examination)
      : examination_(examination),
        dossier_(examination.dossier),
        fabric_(*examination.fabric),
        plans_(examination.premises.deployment->plans()) {}

  void run() {
    for (const auto& [name, subject] : dossier_.subjects) {
      if (subject.id != kNoId<DeviceId>) {
        add_device(subject);
      }
    }
    for (const auto& topology : dossier_.all<IbTopology>()) {
      add_infiniband(topology);
    }
    if (has_own_addressing(inquiry_)) {
      report(check_without_addressing(inquiry_, evidence_));
      examination_.result.coverage.erase(Topic::routes);
    } else {
      report(check_links(inquiry_));
      report(check_sessions(inquiry_));
      report(check_routes(inquiry_));
      report(check_drift(inquiry_, dossier_, examination_.progress));
    }
    examination_.faulty_links.merge(std::set(inquiry_.faulty_links));
    cover_cabling();
  }

 private:
  /// The planned name of a host's interface or RDMA device, where that is known.
  std::string planned_name(const Subject* subject, const std::string& name) const {
    const KnownPort* port = subject == nullptr ? nullptr : subject->port(name);
    return port == nullptr || port->arc == kNoId<ArcId> || !fabric_.is_host(subject->id)
               ? name
               : linux_interface_name(plans_.spec, fabric_, port->arc);
  }

  void add_device(const Subject& subject) {
    auto [state, is_partly_heard] = merged_state(subject);
    std::set<std::string> names;
    for (InterfaceState& interface :
         state.interfaces ? std::span(*state.interfaces) : std::span<InterfaceState>{}) {
      names.insert(interface.name = planned_name(&subject, interface.name));
    }
    for (PortNeighbor& neighbor :
         state.neighbors ? std::span(*state.neighbors) : std::span<PortNeighbor>{}) {
      names.insert(neighbor.interface = planned_name(&subject, neighbor.interface));
      const Subject* peer = dossier_.subject_named(neighbor.peer_device);
      neighbor.peer_interface = planned_name(peer, neighbor.peer_interface);
      neighbor.peer_description = planned_name(peer, neighbor.peer_description);
    }
    if (fabric_.is_host(subject.id)) {
      skip_unnamed_networks(subject.id, names);
    }
    if (is_partly_heard) {
      inquiry_.partly_heard.insert(subject.id);
    }
    const NetworkId network = fabric_.devices[subject.id].network;
    if (state.bgp && network != kNoId<NetworkId> &&
        (state.bfd || !fabric_.networks[network].settings.bfd.is_on)) {
      examination_.cover(Topic::sessions, subject.id);
    }
    if (state.kernel_routes) {
      examination_.cover(Topic::routes, subject.id);
    }
    evidence_[subject.id] = std::move(state);
  }

  // A name that railfab made up is not missing from a host that has its own.
  void skip_unnamed_networks(DeviceId host, const std::set<std::string>& names) {
    std::set<NetworkId> named;
    for (const ArcId arc : fabric_.arcs_from(host)) {
      const NetworkId network = fabric_.network_of(link_of(arc));
      if (plans_.spec.hosts.interfaces.contains(fabric_.networks[network].name) ||
          names.contains(linux_interface_name(plans_.spec, fabric_, arc))) {
        named.insert(network);
      }
    }
    for (const ArcId arc : fabric_.arcs_from(host)) {
      if (!named.contains(fabric_.network_of(link_of(arc)))) {
        inquiry_.unnamed_ports.insert(arc);
      }
    }
  }

  std::string infiniband_port(const IbEnd& end, DeviceId device) {
    if (!end.is_switch) {
      std::vector<ArcId> named;
      if (device != kNoId<DeviceId> && !end.adapter.empty()) {
        std::ranges::copy_if(fabric_.arcs_from(device), std::back_inserter(named), [&](ArcId arc) {
          return host_rdma_device(plans_.spec, fabric_, arc) == end.adapter;
        });
      }
      if (!named.empty()) {
        // A name that a NIC's ports share does not tell which of them this is.
        return named.size() == 1 ? linux_interface_name(plans_.spec, fabric_, named.front())
                                 : end.adapter;
      }
      if (device != kNoId<DeviceId>) {
        for (const ArcId arc : fabric_.arcs_from(device)) {
          if (port_name(fabric_, arc) == end.adapter_port()) {
            return linux_interface_name(plans_.spec, fabric_, arc);
          }
        }
      }
      return planned_name(dossier_.subject_named(end.name), end.adapter);
    }
    if (device != kNoId<DeviceId>) {
      const IbPortNumbers& numbers =
          ib_numbers_.try_emplace(device, fabric_, std::span(&device, 1)).first->second;
      for (const ArcId arc : fabric_.arcs_from(device)) {
        if (numbers.at(arc) == end.port) {
          return interface_name(fabric_, arc);
        }
      }
    }
    return fmt::format("port{}", end.port);
  }

  std::string infiniband_name(const IbEnd& end) const {
    return dossier_.device_named(end.guid_name()) == kNoId<DeviceId> ? end.name : end.guid_name();
  }

  void add_infiniband(const Exhibit<IbTopology>& topology) {
    for (const IbLink& link : topology->links) {
      const DeviceId near = dossier_.device_named(infiniband_name(link.near));
      const DeviceId far = dossier_.device_named(infiniband_name(link.far));
      if (near == kNoId<DeviceId> || !link.near.is_switch || link.far.is_built_in) {
        continue;
      }
      auto& neighbors = evidence_[near].neighbors;
      const PortNeighbor& neighbor =
          (neighbors ? *neighbors : neighbors.emplace())
              .emplace_back(
                  PortNeighbor{topology.quote(link.source), infiniband_port(link.near, near),
                               infiniband_name(link.far), infiniband_port(link.far, far)});
      check_rate(near, neighbor, link);
    }
    if (!topology->nodes.empty() && topology.document->is_partial()) {
      inquiry_.partly_heard.insert(dossier_.device_named(topology->nodes.back().name));
    }
  }

  void check_rate(DeviceId device, const PortNeighbor& neighbor, const IbLink& link) {
    if (link.rate == BitRate{}) {
      return;
    }
    const IbPortNumbers& numbers = ib_numbers_.at(device);
    for (const ArcId arc : fabric_.arcs_from(device)) {
      if (numbers.at(arc) == link.near.port && link.rate < fabric_.speed(arc) &&
          examination_.faulty_links.insert(link_of(arc)).second) {
        examination_.report(inquiry_.at(
            upward(link_of(arc)),
            {.code = "port_slow",
             .message = fmt::format("its link runs at {} ({}), not {}", to_text(link.rate),
                                    link.mode, to_text(fabric_.speed(arc))),
             .evidence = {neighbor.source},
             .fix = "check the cable's rated speed, then clean and reseat both ends",
             .impairments = {{link_of(arc), link.rate / fabric_.speed(arc)}}}));
      }
    }
  }

  void report(const CheckResult& result) {
    for (const Finding& finding : result.findings) {
      report(finding);
    }
  }

  void report(Finding finding) {
    const bool takes_link_away =
        std::set<std::string_view>{"port_down",    "link_down",    "missing_cable",
                                   "missing_port", "session_down", "missing_session"}
            .contains(finding.code);
    if (takes_link_away && finding.link != kNoId<LinkId>) {
      finding.impairments = {{finding.link, 0}};
    }
    examination_.report(std::move(finding));
  }

  void cover_cabling() {
    for (const DeviceId device : fabric_.devices.ids()) {
      if (std::ranges::all_of(fabric_.arcs_from(device), [&](ArcId arc) {
            const LinkId link = link_of(arc);
            return fabric_.network_of(link) != kBackend || fabric_.is_internal(link) ||
                   inquiry_.verified_links.contains(link) || inquiry_.faulty_links.contains(link);
          })) {
        examination_.cover(Topic::cabling, device);
      }
    }
  }

  Examination& examination_;
  const Dossier& dossier_;
  const Fabric& fabric_;
  const Plans plans_;
  const Conditions healthy_;
  Evidence evidence_;
  Inquiry inquiry_{plans_, healthy_, evidence_};
  std::map<DeviceId, IbPortNumbers> ib_numbers_;
};

}  // namespace

void check_against_plan(Examination& examination) {
  if (examination.fabric != nullptr) {
    PlanCheck(examination).run();
  }
}

}  // namespace railfab
