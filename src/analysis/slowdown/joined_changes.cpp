#include "analysis/slowdown/changes.h"

namespace railfab {
namespace {

bool began_together(const WatchedChange& a, const WatchedChange& b, const Timeline& timeline) {
  return a.is_standing == b.is_standing &&
         std::abs(a.step.cell - b.step.cell) * timeline.step() <= timeline.blur();
}

/// Each change becomes a companion of the first with its key that began with it.
template <class KeyOf>
std::vector<WatchedChange> joined_by(std::vector<WatchedChange> changes, const Timeline& timeline,
                                     KeyOf key_of) {
  std::vector<WatchedChange> joined;
  std::multimap<WatchedPart, std::size_t> places;
  for (WatchedChange& change : changes) {
    const WatchedPart key = key_of(change, joined.size());
    const auto [first, end] = places.equal_range(key);
    const auto same = std::find_if(first, end, [&](const auto& entry) {
      return began_together(joined[entry.second], change, timeline);
    });
    if (same == end) {
      places.emplace(key, joined.size());
      joined.push_back(std::move(change));
    } else {
      WatchedChange& leader = joined[same->second];
      leader.is_fault = leader.is_fault || change.is_fault;
      leader.companions.push_back(std::move(change));
    }
  }
  return joined;
}

/// Names each outage at the end that has more of them, or else at the lower.
void name_at_common_end(std::vector<WatchedChange>& changes, const Fabric& fabric) {
  std::map<DeviceId, int> outages;
  std::vector<WatchedChange*> down;
  for (WatchedChange& change : changes) {
    if (change.is_outage() && change.part.arc != kNoId<ArcId>) {
      const Link& link = fabric.links[link_of(change.part.arc)];
      outages[link.a.device] += change.is_standing ? 0 : 1;
      outages[link.b.device] += change.is_standing ? 0 : 1;
      down.push_back(&change);
    }
  }
  for (WatchedChange* change : down) {
    const LinkId id = link_of(change->part.arc);
    const Link& link = fabric.links[id];
    const bool is_upper = outages[link.b.device] > outages[link.a.device];
    change->part = part_at(fabric, is_upper ? downward(id) : upward(id));
  }
}

}  // namespace

std::vector<WatchedChange> join_changes(std::vector<WatchedChange> changes,
                                        const Timeline& timeline, const Fabric* fabric) {
  // Of one kind, a share of time or a clock says more than a count or a flag.
  std::ranges::stable_sort(changes, {}, [](const WatchedChange& change) {
    return std::pair(change.kind, change.track->row->value);
  });
  changes = joined_by(std::move(changes), timeline, [](const WatchedChange& change, std::size_t) {
    const ArcId arc = change.part.arc;
    return arc == kNoId<ArcId> ? change.part : WatchedPart{.arc = upward(link_of(arc))};
  });
  if (fabric != nullptr) {
    name_at_common_end(changes, *fabric);
  }
  return joined_by(std::move(changes), timeline,
                   [](const WatchedChange& change, std::size_t place) {
                     return change.is_outage() ? WatchedPart{change.part.device}
                                               : WatchedPart{.port = std::to_string(place)};
                   });
}

}  // namespace railfab
