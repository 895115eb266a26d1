// The cables that the evidence shows, by the site's own names.
#pragma once
#include <functional>
#include <set>

#include "analysis/adopt/adoption.h"
#include "analysis/diagnose/dossier.h"

namespace railfab {

struct CablePlug {
  std::string device;
  std::string port;

  std::string text() const { return device + ':' + port; }
  auto operator<=>(const CablePlug&) const = default;
};

struct SiteCable {
  std::array<CablePlug, 2> ends;
  /// 0 if nothing tells.
  BitRate speed;
  Quote source;
  bool is_infiniband = false;
  bool is_seen_from_both_ends = false;
  /// What about it was not seen.
  std::string note;

  std::string text() const { return ends[0].text() + " to " + ends[1].text(); }
};

/// A cable as one of its devices sees it.
struct CabledPort {
  const SiteCable* cable;
  int side;

  const CablePlug& near() const { return cable->ends[side]; }
  const CablePlug& far() const { return cable->ends[1 - side]; }
};

struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const {
    return naturally_before(a, b) || (a < b && !naturally_before(b, a));
  }
};

using NameSet = std::set<std::string, NaturalOrder>;
/// Each device's ports, in natural order.
using PortsByDevice = std::map<std::string, std::vector<CabledPort>>;

struct Cabling {
  std::vector<SiteCable> cables;
  /// Every other device is a switch.
  std::set<std::string> hosts;
  /// Adapters that go by a GUID or a MAC address, since nothing names their host.
  std::set<std::string> nameless;

  /// Valid until `cables` changes.
  PortsByDevice ports() const;
  bool joins_switches(const SiteCable& cable) const {
    return !hosts.contains(cable.ends[0].device) && !hosts.contains(cable.ends[1].device);
  }
  /// Removes those that match, and lists them in the remark.
  void leave_out(const std::function<bool(const SiteCable&)>& matches, Remark why,
                 Remarks& remarks);
};

/// Adds nothing if the remark has no item.
void remark_on_items(std::vector<Remark>& list, Remark remark);

/// A name that a link list and a host list both take.
std::string listable_name(std::string_view name);

/// Whether it contains one of the words, or has one of the short ones between digits and marks.
bool name_has(std::string_view name, std::string_view words, std::string_view short_words = "");

/// For each switch, the number of the group that cables between switches join it to.
std::map<std::string, int> switch_islands(const Cabling& cabling, const PortsByDevice& ports);

/// Ties go to the larger. There must be one.
template <class T, class Weight>
T commonest_of(const std::map<T, Weight>& votes) {
  return std::ranges::max_element(votes.rbegin(), votes.rend(), {},
                                  [](const auto& vote) { return vote.second; })
      ->first;
}

}  // namespace railfab
