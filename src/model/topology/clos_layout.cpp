#include "model/topology/clos_layout.h"

namespace railfab {

LeafPlace ClosLayout::place(int server, int rail) const {
  std::int64_t stripe = 0;
  for (auto index = tiers.size(); index-- > 0;) {
    if (const ClosTier& tier = tiers[index]; tier.servers > 0) {
      stripe += server / tier.servers * tier.stripes;
      server %= tier.servers;
    }
  }
  const int position = server * rails_per_leaf + rail % rails_per_leaf;
  const int downlinks = tiers.front().ports.down.links;
  return {static_cast<int>(stripe + position / downlinks), position % downlinks};
}

}  // namespace railfab
