#include "plan/routing/next_hop_rule.h"

namespace railfab {
namespace {

class DimensionOrder : public NextHopRule {
 public:
  DimensionOrder(const Fabric& fabric, NetworkId network, const BundleGraph& graph)
      : fabric_(fabric), shape_(fabric.networks[network].shape), graph_(graph) {}

  std::span<const BundleId> next_hops(ClassId at, ClassId leaf,
                                      std::vector<BundleId>& scratch) const override {
    const int from = slot(at);
    const int to = slot(leaf);
    int stride = 1;
    auto side = shape_.begin();
    for (; from / stride % *side == to / stride % *side; ++side) {
      stride *= *side;
    }
    const int place = from / stride % *side;
    const int ahead = (to / stride % *side - place + *side) % *side;
    const auto neighbor = [&](int step) {
      return from + ((place + step + *side) % *side - place) * stride;
    };
    // Halfway round, both ways are as short.
    return select(graph_, at, scratch, [&](const Bundle& bundle) {
      return (2 * ahead <= *side && slot(bundle.to) == neighbor(1)) ||
             (2 * ahead >= *side && slot(bundle.to) == neighbor(-1));
    });
  }

 private:
  int slot(ClassId id) const { return fabric_.devices[graph_.classes[id].example].slot; }

  const Fabric& fabric_;
  const std::vector<int>& shape_;
  const BundleGraph& graph_;
};

}  // namespace

std::unique_ptr<NextHopRule> dimension_order_rule(const Fabric& fabric, NetworkId network,
                                                  const BundleGraph& graph) {
  return std::make_unique<DimensionOrder>(fabric, network, graph);
}

}  // namespace railfab
