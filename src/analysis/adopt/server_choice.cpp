// A spec's servers are all alike, and a real cluster's are not quite.
#include <fmt/core.h>

#include "analysis/adopt/steps.h"
#include "model/topology/custom_roles.h"

namespace railfab {
namespace {

class ServerChoice {
 public:
  ServerChoice(Cabling& cabling, Remarks& remarks, std::vector<Finding>& findings)
      : cabling_(cabling), ports_(cabling.ports()), remarks_(remarks), findings_(findings) {}

  NameSet run() && {
    const std::vector<std::string> candidates = likely_servers();
    std::map<std::size_t, std::size_t> links;
    for (const std::string& host : candidates) {
      links[ports_.at(host).size()] += ports_.at(host).size();
    }
    usual_ = commonest_of(links);
    for (const std::string& host : candidates) {
      if (ports_.at(host).size() == usual_) {
        complete_.insert(host);
      }
    }
    servers_ = complete_;
    for (const std::string& host : candidates) {
      if (!complete_.contains(host)) {
        even_out(host);
      }
    }
    remark_on_incomplete(candidates);
    apply();
    return std::move(servers_);
  }

 private:
  std::vector<std::string> likely_servers() const {
    std::map<int, std::vector<std::string>> by_doubt;
    for (const std::string& host : cabling_.hosts) {
      if (ports_.contains(host)) {
        const bool serves = name_has(host, "ufm storage manager login mgmt", "head nas oss mds");
        by_doubt[serves ? 2 : static_cast<int>(cabling_.nameless.contains(host))].push_back(host);
      }
    }
    return by_doubt.begin()->second;
  }

  /// The ports of `one` that `other` has none named like.
  std::vector<CabledPort> ports_only_on(const std::string& one, const std::string& other) const {
    std::vector<CabledPort> found;
    std::ranges::set_difference(ports_.at(one), ports_.at(other), std::back_inserter(found),
                                [](const CabledPort& a, const CabledPort& b) {
                                  return NaturalOrder()(a.near().port, b.near().port);
                                });
    return found;
  }

  /// The complete server that most often has the same port on the same leaf. Empty if none has.
  std::string fellow_of(const std::string& host) const {
    std::map<std::string, int> votes;
    for (const CabledPort& own : ports_.at(host)) {
      for (const CabledPort& port : ports_.at(own.far().device)) {
        const CablePlug& other = port.far();
        if (other.port == own.near().port && complete_.contains(other.device) &&
            name_family(other.device) == name_family(host)) {
          ++votes[other.device];
        }
      }
    }
    return votes.empty() ? "" : commonest_of(votes);
  }

  void even_out(const std::string& host) {
    const std::vector<CabledPort>& own = ports_.at(host);
    const std::string fellow = 2 * own.size() < usual_ ? "" : fellow_of(host);
    if (fellow.empty()) {
      return;
    }
    const auto missing = ports_only_on(fellow, host);
    const auto extra = ports_only_on(host, fellow);
    if (!missing.empty() && !extra.empty()) {
      return;
    }
    servers_.insert(host);
    for (const CabledPort& like : missing) {
      assume_cable(host, like);
    }
    for (const CabledPort& port : extra) {
      extra_.insert(port.near());
      findings_.push_back(
          {.code = "unplanned_cable",
           .severity = Severity::warning,
           .message =
               fmt::format("it leads to {}, and {} has no such cable", port.far().text(), fellow),
           .device = host,
           .port = port.near().port,
           .evidence = {port.cable->source},
           .fix = "remove the cable, unless it serves something else; the link list lacks it"});
    }
  }

  void assume_cable(const std::string& host, const CabledPort& like) {
    const std::string& leaf = like.far().device;
    assumed_.push_back(
        {.ends = {CablePlug{host, like.near().port}, CablePlug{leaf, free_port(host, leaf)}},
         .speed = like.cable->speed,
         .is_infiniband = like.cable->is_infiniband,
         .note = "not seen: assumed from " + like.near().device});
    assumed_ports_.insert(assumed_.back().ends[1]);
    findings_.push_back({.code = "missing_cable",
                         .severity = Severity::warning,
                         .message = fmt::format("no cable is seen, and that of {} leads to {}",
                                                like.near().text(), leaf),
                         .device = host,
                         .port = like.near().port,
                         .evidence = {like.cable->source},
                         .fix = "check the NIC and its cable; the link list assumes one to " +
                                assumed_.back().ends[1].text()});
  }

  // Where each rail has its leaf, a server has the same port on all of them.
  std::string free_port(const std::string& host, const std::string& leaf) const {
    const std::string& usual = ports_.at(host).front().far().port;
    const auto has_it = [&](const CabledPort& port) { return port.far().port == usual; };
    const auto takes_it = [&](const CabledPort& port) { return port.near().port == usual; };
    return std::ranges::all_of(ports_.at(host), has_it) &&
                   std::ranges::none_of(ports_.at(leaf), takes_it) &&
                   !assumed_ports_.contains({leaf, usual})
               ? usual
               : "unseen" + std::to_string(assumed_.size() + 1);
  }

  void remark_on_incomplete(const std::vector<std::string>& candidates) {
    std::set<std::string> families;
    for (const std::string& server : servers_) {
      families.insert(name_family(server));
    }
    Remark remark{
        "incomplete_servers",
        fmt::format("Hosts that are named like servers, and show other cables than a server's {}, "
                    "count as other hosts until their rows are added",
                    usual_)};
    std::ranges::copy_if(
        candidates, std::back_inserter(remark.items), [&](const std::string& host) {
          return !servers_.contains(host) &&
                 (families.contains(name_family(host)) || name_has(host, "gpu dgx hgx"));
        });
    remark_on_items(remarks_.unseen, std::move(remark));
  }

  // Tiers are counted from the hosts, so one on a spine would make that a leaf.
  std::set<std::string> spines_with_hosts() const {
    std::set<std::string> leaves;
    for (const std::string& server : servers_) {
      for (const CabledPort& port : ports_.at(server)) {
        leaves.insert(port.far().device);
      }
    }
    std::set<std::string> spines;
    for (const std::string& leaf : leaves) {
      for (const CabledPort& port : ports_.at(leaf)) {
        if (cabling_.joins_switches(*port.cable) && !leaves.contains(port.far().device)) {
          spines.insert(port.far().device);
        }
      }
    }
    return spines;
  }

  void apply() {
    const std::set<std::string> spines = spines_with_hosts();
    cabling_.leave_out([&](const SiteCable& cable) { return extra_.contains(cable.ends[0]); },
                       {"extra_cables", "Cables that a server has and its fellows lack"}, remarks_);
    cabling_.leave_out(
        [&](const SiteCable& cable) {
          return !cabling_.joins_switches(cable) && spines.contains(cable.ends[1].device);
        },
        {"host_on_spine", "Cables from a host to a spine"}, remarks_);
    Remark remark{"assumed_cables",
                  "Servers need equal NICs, so the link list has cables that were not seen"};
    for (SiteCable& cable : assumed_) {
      remark.items.push_back(cable.text());
      cabling_.cables.push_back(std::move(cable));
    }
    remark_on_items(remarks_.unseen, std::move(remark));
  }

  Cabling& cabling_;
  /// Not valid once `apply` has changed the cables.
  const PortsByDevice ports_;
  Remarks& remarks_;
  std::vector<Finding>& findings_;
  std::size_t usual_ = 0;
  NameSet complete_;
  NameSet servers_;
  std::vector<SiteCable> assumed_;
  std::set<CablePlug> assumed_ports_;
  std::set<CablePlug> extra_;
};

}  // namespace

NameSet choose_servers(Cabling& cabling, Remarks& remarks, std::vector<Finding>& findings) {
  return ServerChoice(cabling, remarks, findings).run();
}

}  // namespace railfab
