#include <algorithm>

#include "plan/routing/next_hop_rule.h"

namespace railfab {
namespace {

class BetweenGroups : public NextHopRule {
 public:
  BetweenGroups(const Fabric& fabric, const BundleGraph& graph)
      : graph_(graph), reached_(graph.classes.size()) {
    for (const SwitchClass& own : graph.classes) {
      group_.add(fabric.devices[own.example].group);
    }
    for (const Bundle& bundle : graph.bundles) {
      if (group_[bundle.from] != group_[bundle.to]) {
        reached_[bundle.from].push_back(group_[bundle.to]);
      }
    }
    for (auto& groups : reached_) {
      std::ranges::sort(groups);
    }
  }

  std::span<const BundleId> next_hops(ClassId at, ClassId leaf,
                                      std::vector<BundleId>& scratch) const override {
    const int target = group_[leaf];
    const auto where = [&](auto keep) { return select(graph_, at, scratch, keep); };
    if (group_[at] == target) {
      const auto direct = where([&](const Bundle& bundle) { return bundle.to == leaf; });
      return !direct.empty() ? direct : where([&](const Bundle& bundle) {
        return graph_.classes[bundle.to].tier > graph_.classes[at].tier;
      });
    }
    if (is_gateway(at, target)) {
      return where([&](const Bundle& bundle) { return group_[bundle.to] == target; });
    }
    return where([&](const Bundle& bundle) {
      return group_[bundle.to] == group_[at] && is_gateway(bundle.to, target);
    });
  }

 private:
  bool is_gateway(ClassId id, int group) const {
    return std::ranges::binary_search(reached_[id], group);
  }

  const BundleGraph& graph_;
  IdVector<ClassId, int> group_;
  /// The groups that each class has a global link to.
  IdVector<ClassId, std::vector<int>> reached_;
};

}  // namespace

std::unique_ptr<NextHopRule> between_groups_rule(const Fabric& fabric, NetworkId /*network*/,
                                                 const BundleGraph& graph) {
  return std::make_unique<BetweenGroups>(fabric, graph);
}

}  // namespace railfab
