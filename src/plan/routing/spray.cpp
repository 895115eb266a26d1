#include "plan/routing/spray.h"

#include <map>

namespace railfab {

std::vector<BundleShare> spray_shares(const Forwarding& forwarding, DeviceId from_leaf,
                                      DeviceId to_leaf) {
  const BundleGraph& graph = forwarding.graph;
  const ClassId target = graph.class_of(to_leaf);
  std::vector<BundleShare> shares;
  std::map<ClassId, double> front{{graph.class_of(from_leaf), 1.0}};
  for (front.erase(target); !front.empty(); front.erase(target)) {
    for (const auto& [at, arrived] : std::exchange(front, {})) {
      const auto bundles = forwarding.next_bundles(at, target);
      int links = 0;
      for (const BundleId id : bundles) {
        links += graph.bundles[id].width;
      }
      for (const BundleId id : bundles) {
        shares.push_back({id, arrived * graph.bundles[id].width / links});
        front[graph.bundles[id].to] += shares.back().share;
      }
    }
  }
  return shares;
}

}  // namespace railfab
