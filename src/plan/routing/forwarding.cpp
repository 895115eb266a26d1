#include "plan/routing/forwarding.h"

#include <array>

#include "core/random.h"

namespace railfab {
namespace {

struct RuleMaker {
  RoutingRule value;
  std::unique_ptr<NextHopRule> (*make)(const Fabric&, NetworkId, const BundleGraph&);
};

constexpr auto kRuleMakers = std::to_array<RuleMaker>({
    {RoutingRule::up_down, up_down_rule},
});

}  // namespace

Forwarding::Forwarding(const Fabric& model, NetworkId id)
    : fabric(model),
      network(id),
      graph(fabric, network),
      rule_(row_of(kRuleMakers, fabric.networks[network].routing).make(fabric, network, graph)),
      hash_seeds_(fabric.devices.size()) {
  for (const DeviceId device : fabric.networks[network].switches) {
    hash_seeds_[device] = hash_name(fabric.devices[device].name);
  }
}

std::vector<ArcId> Forwarding::next_hops(DeviceId at, DeviceId leaf) const {
  std::vector<ArcId> arcs;
  for (const BundleId bundle : next_bundles(at, leaf)) {
    const auto own = graph.arcs(at, bundle);
    arcs.insert(arcs.end(), own.begin(), own.end());
  }
  return arcs;
}

}  // namespace railfab
