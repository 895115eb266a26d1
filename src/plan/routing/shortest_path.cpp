#include "plan/routing/next_hop_table.h"

namespace railfab {
namespace {

class ShortestPath : public NextHopRule {
 public:
  explicit ShortestPath(const BundleGraph& graph) : graph_(graph), tables_(graph.classes.size()) {}

  std::span<const BundleId> next_hops(ClassId at, ClassId leaf,
                                      std::vector<BundleId>& /*scratch*/) const override {
    return tables_.get(index_of(leaf), [&] { return table_towards(leaf); })[at];
  }

 private:
  NextHopTable table_towards(ClassId leaf) const {
    IdVector<ClassId, int> hops(graph_.classes.size(), -1);
    hops[leaf] = 0;
    std::vector<ClassId> queue{leaf};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const BundleId id : graph_.classes[queue[i]].bundles) {
        if (const ClassId peer = graph_.bundles[id].to; hops[peer] < 0) {
          hops[peer] = hops[queue[i]] + 1;
          queue.push_back(peer);
        }
      }
    }
    return NextHopTable::where(
        graph_, [&](const Bundle& bundle) { return hops[bundle.to] + 1 == hops[bundle.from]; });
  }

  const BundleGraph& graph_;
  LazyTables tables_;
};

}  // namespace

std::unique_ptr<NextHopRule> shortest_path_rule(const Fabric& /*fabric*/, NetworkId /*network*/,
                                                const BundleGraph& graph) {
  return std::make_unique<ShortestPath>(graph);
}

}  // namespace railfab
