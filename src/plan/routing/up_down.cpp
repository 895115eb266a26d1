#include <algorithm>
#include <map>

#include "plan/routing/next_hop_table.h"

namespace railfab {
namespace {

// Leaves with the same parents differ only in the last hop, so they share a table.
class UpDown : public NextHopRule {
 public:
  explicit UpDown(const BundleGraph& graph) : graph_(graph), leaves_(graph.classes.size()) {
    for (const BundleId id : graph.bundles.ids()) {
      const Bundle& bundle = graph.bundles[id];
      if (graph.classes[bundle.to].tier == 1 && falls(bundle)) {
        leaves_[bundle.to].last_hops.push_back(id);
        leaves_[bundle.to].parents.push_back(bundle.from);
      }
    }
    std::map<std::vector<ClassId>, std::size_t> sets;
    for (Leaf& leaf : leaves_) {
      leaf.table = sets.try_emplace(leaf.parents, sets.size()).first->second;
    }
    tables_ = LazyTables(sets.size());
  }

  std::span<const BundleId> next_hops(ClassId at, ClassId leaf,
                                      std::vector<BundleId>& /*scratch*/) const override {
    const Leaf& target = leaves_[leaf];
    if (const auto own = std::ranges::equal_range(target.parents, at); !own.empty()) {
      return std::span(target.last_hops).subspan(own.begin() - target.parents.begin(), own.size());
    }
    return tables_.get(target.table, [&] { return table_towards(target.parents); })[at];
  }

 private:
  struct Leaf {
    /// In step with each other, and sorted by parent.
    std::vector<BundleId> last_hops;
    std::vector<ClassId> parents;
    std::size_t table = 0;
  };

  int tier(ClassId id) const { return graph_.classes[id].tier; }
  bool falls(const Bundle& bundle) const { return tier(bundle.to) < tier(bundle.from); }
  bool climbs(const Bundle& bundle) const { return tier(bundle.to) > tier(bundle.from); }

  NextHopTable table_towards(const std::vector<ClassId>& parents) const {
    constexpr int kFar = 1 << 20;
    IdVector<ClassId, int> hops(graph_.classes.size(), kFar);
    // The classes that reach the leaves by going only down.
    IdVector<ClassId, char> above(graph_.classes.size(), 0);
    std::vector<ClassId> queue = parents;
    for (const ClassId parent : parents) {
      hops[parent] = 1;
      above[parent] = 1;
    }
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const BundleId id : graph_.classes[queue[i]].bundles) {
        if (const Bundle& up = graph_.bundles[id]; climbs(up) && above[up.to] == 0) {
          above[up.to] = 1;
          hops[up.to] = hops[up.from] + 1;
          queue.push_back(up.to);
        }
      }
    }
    for (bool improved = true; std::exchange(improved, false);) {
      for (const Bundle& up : graph_.bundles) {
        if (climbs(up) && above[up.from] == 0 && hops[up.to] + 1 < hops[up.from]) {
          hops[up.from] = hops[up.to] + 1;
          improved = true;
        }
      }
    }
    return NextHopTable::where(graph_, [&](const Bundle& bundle) {
      const bool allowed =
          above[bundle.from] != 0 ? falls(bundle) && above[bundle.to] != 0 : climbs(bundle);
      return allowed && hops[bundle.to] + 1 == hops[bundle.from];
    });
  }

  const BundleGraph& graph_;
  IdVector<ClassId, Leaf> leaves_;
  LazyTables tables_;
};

}  // namespace

std::unique_ptr<NextHopRule> up_down_rule(const Fabric& /*fabric*/, NetworkId /*network*/,
                                          const BundleGraph& graph) {
  return std::make_unique<UpDown>(graph);
}

}  // namespace railfab
