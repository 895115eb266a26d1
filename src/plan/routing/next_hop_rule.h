#pragma once
#include <memory>
#include <span>
#include <vector>

#include "plan/routing/bundle_graph.h"

namespace railfab {

/// Which bundles a switch may forward on. Any thread may ask.
class NextHopRule {
 public:
  virtual ~NextHopRule() = default;
  /// Empty at a dead end. `at` is not `leaf`. The result may lie in `scratch`.
  virtual std::span<const BundleId> next_hops(ClassId at, ClassId leaf,
                                              std::vector<BundleId>& scratch) const = 0;

 protected:
  template <class Keep>
  static std::span<const BundleId> select(const BundleGraph& graph, ClassId at,
                                          std::vector<BundleId>& scratch, Keep keep) {
    scratch.clear();
    for (const BundleId id : graph.classes[at].bundles) {
      if (keep(graph.bundles[id])) {
        scratch.push_back(id);
      }
    }
    return scratch;
  }
};

using MakeRule = std::unique_ptr<NextHopRule>(const Fabric& fabric, NetworkId network,
                                              const BundleGraph& graph);

/// BGP's routes in a Clos: up as far as needed, then down, never down and up again.
MakeRule up_down_rule;
/// BGP's routes where every switch has its own ASN.
MakeRule shortest_path_rule;
/// A dragonfly's minimal routes: at most a local hop, one global link, and a local hop.
MakeRule between_groups_rule;
/// A torus's: the short way round each ring in turn.
MakeRule dimension_order_rule;

}  // namespace railfab
