#include "analysis/study/expansion_batches.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "analysis/study/expansion_service.h"

namespace railfab {
namespace {

struct Allowance {
  /// Of its outward bandwidth, what each switch and NIC keeps.
  double keeps;
  /// The share of the running hosts of each role that may be taken offline.
  double drains;
};

/// Gentlest first.
constexpr auto kAllowances =
    std::to_array<Allowance>({{0.75, 0}, {0.5, 0}, {0, 0}, {0.5, 0.25}, {0, 0.25}});
/// Past this many, the rest of the work is one batch.
constexpr std::size_t kMostGentleBatches = 64;
/// Searches of the whole network, for each attempt at a batch.
constexpr int kMostReachChecks = 48;

bool is_leaving(const Wire& wire) { return wire.is_old && !wire.is_new; }

// Whether the NIC's only link holds a port that each of its new links needs.
bool needs_drain(const Wiring& wiring, const RunningNic& nic) {
  const auto is_old = [&](WireId id) { return wiring.wires[id].is_old; };
  if (std::ranges::any_of(nic.wires,
                          [&](WireId id) { return is_old(id) && wiring.wires[id].is_new; })) {
    return false;
  }
  const auto old_links = std::ranges::count_if(nic.wires, is_old);
  return std::ranges::all_of(nic.wires, [&](WireId id) {
    const auto blocks = [&](WireId old) {
      return std::ranges::count(wiring.wires[id].blockers, old) > 0;
    };
    return is_old(id) || std::ranges::count_if(nic.wires, blocks) == old_links;
  });
}

/// Picks the wires to unplug in one batch, within an allowance.
class UnplugChooser {
 public:
  UnplugChooser(const Wiring& wiring, const LiveWires& live, const IdVector<BoxId, BitRate>& due,
                Allowance allowance)
      : wiring_(wiring),
        due_(due),
        allowance_(allowance),
        live_(live),
        left_(outward_bandwidth(wiring, live)),
        drained_(offline_hosts(wiring, live)) {}

  std::vector<WireId> choose(const std::vector<WireId>& in_the_way) {
    const LiveWires start = live_;
    drain_hosts(in_the_way);
    // A wire whose successor waits for nothing else is simply moved.
    for (const WireId id : in_the_way) {
      if (next_blocker(id) == kNoId<WireId>) {
        take(id);
      }
    }
    // Any other starts a chain of moves.
    for (WireId id : in_the_way) {
      while (id != kNoId<WireId> && take(id)) {
        id = next_blocker(id);
      }
    }
    live_ = start;
    keep_harmless(taken_);
    std::erase_if(taken_, [&](WireId id) { return static_cast<bool>(live_[id]); });
    return taken_;
  }

 private:
  WireId next_blocker(WireId id) const {
    if (const WireId successor = wiring_.wires[id].successors[0]; successor != kNoId<WireId>) {
      for (const WireId blocker : wiring_.wires[successor].blockers) {
        if (blocker != id && live_[blocker]) {
          return blocker;
        }
      }
    }
    return kNoId<WireId>;
  }

  // First those whose new ports are free, so that they are soon back.
  void drain_hosts(const std::vector<WireId>& in_the_way) {
    std::map<BoxId, int, std::greater<>> waits;
    for (const WireId id : in_the_way) {
      const Wire& wire = wiring_.wires[id];
      if (wire.nic != kNoId<RunningNicId> && !drained_[wire.ends[0].box]) {
        waits[wire.ends[0].box] += next_blocker(id) == kNoId<WireId> ? 0 : 1;
      }
    }
    std::vector<std::pair<BoxId, int>> hosts(waits.begin(), waits.end());
    std::ranges::stable_sort(hosts, {}, [](const auto& host) { return host.second; });
    // For each role apart, so that a batch does not take all of the storage.
    std::map<std::string, double> room;
    for (const BoxId host : wiring_.hosts) {
      room[wiring_.boxes[host].role] += allowance_.drains;
    }
    for (const auto& [host, waiting] : hosts) {
      if (double& left = room[wiring_.boxes[host].role]; left > 0) {
        drained_[host] = true;
        --left;
      }
    }
  }

  bool nic_can_spare(const Wire& wire) const {
    BitRate before;
    BitRate after;
    BitRate left{-wire.speed.bits_per_second};
    for (const WireId id : wiring_.nics[wire.nic].wires) {
      const Wire& own = wiring_.wires[id];
      before += own.is_old ? own.speed : BitRate{};
      after += own.is_new ? own.speed : BitRate{};
      left += live_[id] ? own.speed : BitRate{};
    }
    return left > BitRate{} && left / std::min(before, after) >= allowance_.keeps;
  }

  bool take(WireId id) {
    const Wire& wire = wiring_.wires[id];
    if (!live_[id] ||
        (wire.nic != kNoId<RunningNicId> && !drained_[wire.ends[0].box] && !nic_can_spare(wire))) {
      return false;
    }
    for (const int end : {0, 1}) {
      const BoxId box = wire.ends[end].box;
      if (leads_outward(wiring_, wire, end) &&
          left_[box].gbps() - wire.speed.gbps() < allowance_.keeps * due_[box].gbps()) {
        return false;
      }
    }
    for (const int end : {0, 1}) {
      left_[wire.ends[end].box] += wire.speed * (leads_outward(wiring_, wire, end) ? -1 : 0);
    }
    live_[id] = false;
    taken_.push_back(id);
    return true;
  }

  // Unplugs as many as it can without cutting off a host that is not drained.
  void keep_harmless(std::span<const WireId> wires) {
    if (wires.empty() || checks_++ >= kMostReachChecks) {
      return;
    }
    const auto set = [&](bool is_live) {
      for (const WireId id : wires) {
        live_[id] = is_live;
      }
    };
    set(false);
    const auto offline = offline_hosts(wiring_, live_);
    if (std::ranges::none_of(wiring_.hosts,
                             [&](BoxId host) { return offline[host] && !drained_[host]; })) {
      return;
    }
    set(true);
    if (wires.size() > 1) {
      keep_harmless(wires.first(wires.size() / 2));
      keep_harmless(wires.subspan(wires.size() / 2));
    }
  }

  const Wiring& wiring_;
  const IdVector<BoxId, BitRate>& due_;
  Allowance allowance_;
  LiveWires live_;
  IdVector<BoxId, BitRate> left_;
  IdVector<BoxId, bool> drained_;
  std::vector<WireId> taken_;
  int checks_ = 0;
};

// Grouped by the switch above, so that a batch drains a few spines and leaves the others whole.
// Growth spreads links over higher numbers, so the highest go first and make room for the rest.
std::vector<WireId> wires_in_the_way(const Wiring& wiring, const LiveWires& live) {
  LiveWires blocks(wiring.wires.size());
  for (const Wire& wire : wiring.wires) {
    for (const WireId blocker : wire.blockers) {
      blocks[blocker] = live[blocker] && is_leaving(wiring.wires[blocker]);
    }
  }
  std::vector<WireId> found;
  for (const WireId id : wiring.wires.ids()) {
    if (blocks[id]) {
      found.push_back(id);
    }
  }
  std::ranges::sort(found, std::greater{},
                    [&](WireId id) { return std::pair{wiring.wires[id].ends[1].box, id}; });
  return found;
}

}  // namespace

std::vector<WireBatch> order_batches(const Wiring& wiring, Progress& progress) {
  std::vector<WireBatch> batches;
  LiveWires live = wires_where(wiring, &Wire::is_old);
  const auto add_batch = [&](std::vector<WireId> unplug) {
    std::ranges::sort(unplug);
    WireBatch batch{std::move(unplug)};
    for (const WireId id : batch.unplug) {
      live[id] = false;
    }
    const auto still_blocks = [&](WireId id) { return live[id] && is_leaving(wiring.wires[id]); };
    for (const WireId id : wiring.wires.ids()) {
      const Wire& wire = wiring.wires[id];
      if (wire.is_new && !live[id] && std::ranges::none_of(wire.blockers, still_blocks)) {
        live[id] = true;
        batch.plug.push_back(id);
      }
    }
    if (!batch.unplug.empty() || !batch.plug.empty()) {
      batches.push_back(std::move(batch));
    }
  };

  add_batch({});
  const auto due = due_bandwidth(wiring);
  auto in_the_way = wires_in_the_way(wiring, live);
  for (const auto total = static_cast<double>(in_the_way.size()); !in_the_way.empty();
       in_the_way = wires_in_the_way(wiring, live)) {
    std::vector<WireId> chosen;
    for (const Allowance allowance : kAllowances) {
      progress.report("ordering the work", 1 - static_cast<double>(in_the_way.size()) / total);
      if (chosen.empty() && batches.size() < kMostGentleBatches) {
        chosen = UnplugChooser(wiring, live, due, allowance).choose(in_the_way);
      }
    }
    add_batch(chosen.empty() ? in_the_way : chosen);
  }

  // Every new wire is in by now, so the old ones that are left carry nothing that is needed.
  std::vector<WireId> unused;
  for (const WireId id : wiring.wires.ids()) {
    if (live[id] && !wiring.wires[id].is_new) {
      unused.push_back(id);
    }
  }
  add_batch(unused);
  return batches;
}

std::vector<BoxId> hosts_to_drain(const Wiring& wiring) {
  std::vector<BoxId> hosts;
  for (const RunningNic& nic : wiring.nics) {
    if ((hosts.empty() || hosts.back() != nic.host) && needs_drain(wiring, nic)) {
      hosts.push_back(nic.host);
    }
  }
  return hosts;
}

}  // namespace railfab
