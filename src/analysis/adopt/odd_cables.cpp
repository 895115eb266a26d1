// Cabling repeats itself. The servers of a stripe reach the same leaves in the same order, and the
// leaves of a pod the same spines, so a device is compared with the commonest such list near it.
#include <fmt/core.h>

#include "analysis/adopt/steps.h"
#include "analysis/diagnose/examination.h"
#include "model/topology/custom_roles.h"

namespace railfab {
namespace {

using Uplinks = std::vector<CabledPort>;
/// The switch above each of a device's uplinks, in port order.
using Peers = std::vector<std::string>;

Peers peers_of(const Uplinks& uplinks) {
  Peers peers;
  for (const CabledPort& port : uplinks) {
    peers.push_back(port.far().device);
  }
  return peers;
}

Peers only_in(Peers one, Peers other) {
  std::ranges::sort(one);
  std::ranges::sort(other);
  Peers rest;
  std::ranges::set_difference(one, other, std::back_inserter(rest));
  return rest;
}

/// For each uplink, how many different far ports come before its own.
std::vector<int> far_port_order(const Uplinks& uplinks) {
  NameSet names;
  for (const CabledPort& port : uplinks) {
    names.insert(port.far().port);
  }
  std::vector<int> order;
  for (const CabledPort& port : uplinks) {
    order.push_back(static_cast<int>(std::distance(names.begin(), names.find(port.far().port))));
  }
  return order;
}

/// The devices of one tier.
class TierPattern {
 public:
  TierPattern(std::vector<Uplinks> devices, bool are_servers, std::vector<Finding>& findings)
      : devices_(std::move(devices)), are_servers_(are_servers), findings_(findings) {
    for (const Uplinks& uplinks : devices_) {
      ++counts_[peers_of(uplinks)];
      for (const CabledPort& port : uplinks) {
        most_below_ = std::max(most_below_, ++below_[port.far().device]);
      }
    }
    for (const auto& [peers, count] : counts_) {
      for (const std::string& peer : std::set(peers.begin(), peers.end())) {
        patterns_with_[peer].push_back(&peers);
      }
    }
  }

  void check() {
    std::vector<const Uplinks*> regular;
    for (const Uplinks& uplinks : devices_) {
      const Peers own = peers_of(uplinks);
      if (spills_over(own)) {
        continue;
      }
      if (const Peers* usual = pattern_for(own); usual == nullptr) {
        regular.push_back(&uplinks);
      } else if (usual->size() == own.size()) {
        report_strays(uplinks, *usual);
      } else {
        report_missing(uplinks, *usual);
      }
    }
    check_far_ports(regular);
    check_speeds();
  }

 private:
  // A fat-tree whose leaves hold no whole number of servers has some on two leaves by design.
  bool spills_over(const Peers& own) const {
    return are_servers_ && own.front() != own.back() && below_.at(own.front()) == most_below_ &&
           most_below_ % own.size() != 0 && std::ranges::is_sorted(own, NaturalOrder()) &&
           std::set(own.begin(), own.end()).size() == 2 && counts_.at(own) == 1 &&
           counts_.contains(Peers(own.size(), own.front()));
  }

  // Between two that are as common, a missing cable is likelier than an extra one, and installers
  // go by the switches' numbers.
  auto support_of(const Peers& peers) const {
    const bool has_one_peer = std::ranges::count(peers, peers.front()) == std::ssize(peers);
    return std::tuple(counts_.at(peers), peers.size(), has_one_peer,
                      std::ranges::is_sorted(peers, NaturalOrder()));
  }

  /// A likelier list that shares at least half its switches with this one. Null if there is none.
  const Peers* pattern_for(const Peers& own) const {
    const int count = counts_.at(own);
    const Peers* best = nullptr;
    std::size_t fewest_strays = own.size() / 2;
    std::set<const Peers*> tried;
    for (const std::string& peer : std::set(own.begin(), own.end())) {
      for (const Peers* other : patterns_with_.at(peer)) {
        if (!tried.insert(other).second || other->size() < own.size() ||
            support_of(*other) <= support_of(own) ||
            (count > 1 && 2 * count > counts_.at(*other))) {
          continue;
        }
        const std::size_t strays = only_in(own, *other).size();
        if (strays < fewest_strays ||
            (strays == fewest_strays &&
             (best == nullptr || support_of(*other) > support_of(*best)))) {
          best = other;
          fewest_strays = strays;
        }
      }
    }
    return best;
  }

  void report(const CabledPort& port, const char* code, std::string message, std::string fix) {
    findings_.push_back({.code = code,
                         .severity = Severity::warning,
                         .message = std::move(message),
                         .device = port.near().device,
                         .port = port.near().port,
                         .evidence = {port.cable->source},
                         .fix = std::move(fix)});
  }

  void report_swap(const CabledPort& one, const CabledPort& other) {
    report(one, "swapped_cables",
           fmt::format("it leads to {} and {} to {}; others have them the other way round",
                       one.far().text(), other.near().text(), other.far().text()),
           fmt::format("exchange the cables at {} and {}, and in the link list", one.near().text(),
                       other.near().text()));
    findings_.back().evidence.push_back(other.cable->source);
  }

  /// Reports the swaps among the uplinks whose value is not the usual one, and gives the rest.
  template <class T>
  std::vector<std::size_t> report_swaps(const Uplinks& uplinks, std::vector<T> own,
                                        const std::vector<T>& usual) {
    std::vector<std::size_t> rest;
    for (std::size_t at = 0; at < own.size(); ++at) {
      for (std::size_t other = at + 1; other < own.size() && own[at] != usual[at]; ++other) {
        if (own[other] == usual[at] && own[at] == usual[other]) {
          report_swap(uplinks[at], uplinks[other]);
          std::swap(own[at], own[other]);
        }
      }
      if (own[at] != usual[at]) {
        rest.push_back(at);
      }
    }
    return rest;
  }

  void report_strays(const Uplinks& uplinks, const Peers& usual) {
    for (const std::size_t at : report_swaps(uplinks, peers_of(uplinks), usual)) {
      const CabledPort& port = uplinks[at];
      const bool changes_rail = are_servers_ && std::ranges::count(usual, port.far().device) > 0;
      report(port, changes_rail ? "wrong_rail" : "wrong_cable",
             fmt::format("it leads to {}, and the same port of {} to {}", port.far().text(),
                         counted(counts_.at(usual), are_servers_ ? "other server" : "other switch"),
                         usual[at]),
             fmt::format("move the cable to {}, and correct the link list", usual[at]));
    }
  }

  void report_missing(const Uplinks& uplinks, const Peers& usual) {
    Peers lacking = only_in(usual, peers_of(uplinks));
    lacking.erase(std::ranges::unique(lacking).begin(), lacking.end());
    findings_.push_back(
        {.code = "missing_cable",
         .severity = Severity::warning,
         .message =
             fmt::format("it has {} where others have {}, and lacks some to {}",
                         counted(std::ssize(uplinks), "uplink"), usual.size(), first_few(lacking)),
         .device = uplinks.front().near().device,
         .evidence = {uplinks.front().cable->source},
         .fix = "check those ports and cables, then add them to the link list"});
  }

  // Cables that are swapped on one switch change no list of switches.
  void check_far_ports(const std::vector<const Uplinks*>& regular) {
    std::vector<std::vector<int>> orders;
    orders.reserve(regular.size());
    for (const Uplinks* uplinks : regular) {
      orders.push_back(far_port_order(*uplinks));
    }
    const auto usual = majority_of(orders);
    for (std::size_t at = 0; usual && at < regular.size(); ++at) {
      const Uplinks& uplinks = *regular[at];
      if (orders[at] == *usual || orders[at].size() != usual->size() ||
          std::ranges::any_of(uplinks, [](auto port) { return port.cable->source.line == 0; })) {
        continue;
      }
      if (std::ranges::is_permutation(orders[at], *usual)) {
        for (const std::size_t index : report_swaps(uplinks, orders[at], *usual)) {
          report_far_port(uplinks[index]);
        }
      } else {
        report_rare_far_ports(uplinks, orders[at], *usual);
      }
    }
  }

  // Where others use each far port's name several times, once on each switch.
  void report_rare_far_ports(const Uplinks& uplinks, const std::vector<int>& order,
                             const std::vector<int>& usual) {
    for (std::size_t at = 0; at < uplinks.size(); ++at) {
      if (2 * std::ranges::count(order, order[at]) <= std::ranges::count(usual, usual[at])) {
        report_far_port(uplinks[at]);
      }
    }
  }

  void report_far_port(const CabledPort& port) {
    report(port, "wrong_cable",
           fmt::format("it leads to {}: the usual switch, but a port out of step with its other "
                       "cables",
                       port.far().text()),
           "check the cable's label; traffic does not suffer");
  }

  void check_speeds() {
    std::vector<BitRate> speeds;
    Uplinks known;
    for (const Uplinks& uplinks : devices_) {
      for (const CabledPort& port : uplinks) {
        if (port.cable->speed != BitRate{}) {
          speeds.push_back(port.cable->speed);
          known.push_back(port);
        }
      }
    }
    const BitRate usual = majority_of(speeds).value_or(BitRate{});
    for (const CabledPort& port : known) {
      if (port.cable->speed < usual) {
        report(port, "port_slow",
               fmt::format("its link to {} runs at {}, and most like it at {}", port.far().text(),
                           to_text(port.cable->speed), to_text(usual)),
               "check the cable and reseat both ends, then correct the link list");
      }
    }
  }

  std::vector<Uplinks> devices_;
  bool are_servers_;
  std::vector<Finding>& findings_;
  std::map<Peers, int> counts_;
  std::map<std::string, std::vector<const Peers*>> patterns_with_;
  /// The links that reach each switch from this tier.
  std::map<std::string, std::size_t> below_;
  std::size_t most_below_ = 0;
};

}  // namespace

void find_odd_cables(const Cabling& cabling, const NameSet& servers,
                     std::vector<Finding>& findings) {
  const PortsByDevice ports = cabling.ports();
  std::set<std::string> reached = cabling.hosts;
  for (NameSet tier = servers; !tier.empty();) {
    reached.insert(tier.begin(), tier.end());
    const bool are_servers = tier == servers;
    std::vector<Uplinks> devices;
    NameSet above;
    for (const std::string& name : tier) {
      Uplinks uplinks;
      for (const CabledPort& port : ports.at(name)) {
        // A leaf without servers is not above the spine that reaches it.
        const std::string& peer = port.far().device;
        if (!reached.contains(peer) && (are_servers || !is_named_as_leaf(peer))) {
          uplinks.push_back(port);
          above.insert(port.far().device);
        }
      }
      if (!uplinks.empty()) {
        devices.push_back(std::move(uplinks));
      }
    }
    TierPattern(std::move(devices), are_servers, findings).check();
    tier = std::move(above);
  }
}

}  // namespace railfab
