#include "analysis/study/expansion_service.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "model/fabric/max_flow.h"

namespace railfab {
namespace {

/// NICs that hang from the same leaves reach the same others, so they are judged together.
struct NicClass {
  int reach_group = 0;
  std::vector<BoxId> leaves;
  std::vector<BoxId> hosts;
};

class ClassSet {
 public:
  void insert(std::size_t index) {
    words_.resize(std::max(words_.size(), index / 64 + 1));
    words_[index / 64] |= std::uint64_t{1} << index % 64;
  }
  void merge(const ClassSet& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (std::size_t i = 0; i < other.words_.size(); ++i) {
      words_[i] |= other.words_[i];
    }
  }
  bool includes(const ClassSet& other) const {
    for (std::size_t i = 0; i < other.words_.size(); ++i) {
      if ((other.words_[i] & ~(i < words_.size() ? words_[i] : 0)) != 0) {
        return false;
      }
    }
    return true;
  }
  std::size_t hosts_in(const std::vector<NicClass>& classes) const {
    std::size_t total = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (auto word = words_[i]; word != 0; word &= word - 1) {
        total += classes[i * 64 + std::countr_zero(word)].hosts.size();
      }
    }
    return total;
  }

 private:
  std::vector<std::uint64_t> words_;
};

using SwitchPair = std::pair<BoxId, BoxId>;

// Each pair once, lower switch first, from the lowest tier up.
std::vector<SwitchPair> live_switch_pairs(const Wiring& wiring, const LiveWires& live) {
  std::vector<SwitchPair> pairs;
  for (const WireId id : wiring.wires.ids()) {
    const SwitchPair pair{wiring.wires[id].ends[0].box, wiring.wires[id].ends[1].box};
    if (live[id] && wiring.boxes[pair.first].tier > 0 && (pairs.empty() || pairs.back() != pair)) {
      pairs.push_back(pair);
    }
  }
  std::ranges::stable_sort(pairs, {},
                           [&](SwitchPair pair) { return wiring.boxes[pair.first].tier; });
  return pairs;
}

// For each switch, one that stands for all that it is connected to.
IdVector<BoxId, BoxId> connected_parts(const Wiring& wiring, const std::vector<SwitchPair>& pairs) {
  IdVector<BoxId, BoxId> parent;
  for (const BoxId box : wiring.boxes.ids()) {
    parent.add(box);
  }
  const auto root = [&](BoxId box) {
    while (parent[box] != box) {
      box = parent[box] = parent[parent[box]];
    }
    return box;
  };
  for (const auto& [lower, upper] : pairs) {
    const BoxId joined = root(upper);
    parent[root(lower)] = joined;
  }
  for (const BoxId box : wiring.boxes.ids()) {
    parent[box] = root(box);
  }
  return parent;
}

std::vector<NicClass> classify_nics(const Wiring& wiring, const LiveWires& live,
                                    const IdVector<BoxId, BoxId>& stand_in) {
  std::vector<NicClass> classes;
  std::map<std::pair<int, std::vector<BoxId>>, std::size_t> known;
  for (const RunningNic& nic : wiring.nics) {
    std::vector<BoxId> leaves;
    for (const WireId wire : nic.wires) {
      if (live[wire]) {
        leaves.push_back(stand_in[wiring.wires[wire].ends[1].box]);
      }
    }
    const auto [entry, is_first] = known.try_emplace({nic.reach_group, leaves}, classes.size());
    if (is_first) {
      classes.push_back({nic.reach_group, leaves});
    }
    classes[entry->second].hosts.push_back(nic.host);
  }
  return classes;
}

// A switch reaches what lies below it, and whatever the switches above it reach.
std::vector<ClassSet> classes_reached(const Wiring& wiring, const std::vector<NicClass>& classes,
                                      const std::vector<SwitchPair>& pairs) {
  IdVector<BoxId, ClassSet> at_switch(wiring.boxes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    for (const BoxId leaf : classes[i].leaves) {
      at_switch[leaf].insert(i);
    }
  }
  for (const auto& [lower, upper] : pairs) {
    at_switch[upper].merge(at_switch[lower]);
  }
  for (const auto& [lower, upper] : std::views::reverse(pairs)) {
    at_switch[lower].merge(at_switch[upper]);
  }
  std::vector<ClassSet> reached(classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    for (const BoxId leaf : classes[i].leaves) {
      reached[i].merge(at_switch[leaf]);
    }
  }
  return reached;
}

BitRate bisection_of_online(const Wiring& wiring, const LiveWires& live,
                            const IdVector<BoxId, bool>& offline) {
  const std::uint32_t source = index_of(wiring.boxes.next_id());
  const std::uint32_t sink = source + 1;
  // The halves are those of all running hosts, so that batches can be compared.
  IdVector<BoxId, bool> sends(wiring.boxes.size());
  for (std::size_t i = 0; i < wiring.hosts.size() / 2; ++i) {
    sends[wiring.hosts[i]] = true;
  }
  MaxFlow graph(sink + 1);
  for (const WireId id : wiring.wires.ids()) {
    const Wire& wire = wiring.wires[id];
    const BoxId lower = wire.ends[0].box;
    if (!live[id]) {
      continue;
    }
    if (wiring.boxes[lower].tier > 0) {
      graph.add_edge(index_of(lower), index_of(wire.ends[1].box), wire.speed.bits_per_second);
    } else if (wire.nic != kNoId<RunningNicId> && !offline[lower]) {
      graph.add_edge(sends[lower] ? source : sink, index_of(wire.ends[1].box),
                     wire.speed.bits_per_second);
    }
  }
  return {graph.solve(source, sink)};
}

}  // namespace

IdVector<BoxId, bool> offline_hosts(const Wiring& wiring, const LiveWires& live) {
  auto pairs = live_switch_pairs(wiring, live);
  // Where any path will do, each connected part acts as one switch.
  const auto stand_in = connected_parts(
      wiring, wiring.routes_up_down ? std::vector<SwitchPair>{} : std::exchange(pairs, {}));
  const auto classes = classify_nics(wiring, live, stand_in);
  const auto reached = classes_reached(wiring, classes, pairs);

  std::vector<std::pair<std::size_t, std::size_t>> by_reach;
  by_reach.reserve(classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    by_reach.emplace_back(reached[i].hosts_in(classes), i);
  }
  std::ranges::stable_sort(by_reach, std::greater{}, [](const auto& entry) { return entry.first; });
  std::map<int, ClassSet> online;
  IdVector<BoxId, bool> offline(wiring.boxes.size());
  for (const auto& [hosts, i] : by_reach) {
    ClassSet& others = online[classes[i].reach_group];
    if (hosts > 0 && reached[i].includes(others)) {
      others.insert(i);
      continue;
    }
    for (const BoxId host : classes[i].hosts) {
      offline[host] = true;
    }
  }
  return offline;
}

Service measure_service(const Wiring& wiring, const LiveWires& live) {
  const auto offline = offline_hosts(wiring, live);
  Service service{.bisection = bisection_of_online(wiring, live, offline)};
  for (const BoxId host : wiring.hosts) {
    if (offline[host]) {
      service.offline.push_back(wiring.boxes[host].name);
    }
  }
  const auto outward = outward_bandwidth(wiring, live);
  const auto due = due_bandwidth(wiring);
  for (const RunningNic& nic : wiring.nics) {
    for (const WireId wire : nic.wires) {
      if (!live[wire] || offline[nic.host]) {
        continue;
      }
      service.injection += wiring.wires[wire].speed;
      if (const BoxId leaf = wiring.wires[wire].ends[1].box; due[leaf] > BitRate{}) {
        service.weakest_leaf = std::min(service.weakest_leaf, outward[leaf] / due[leaf]);
      }
    }
  }
  return service;
}

}  // namespace railfab
