#pragma once
#include <vector>

#include "plan/routing/forwarding.h"

namespace railfab {

struct BundleShare {
  BundleId bundle;
  double share;
};

/// The share of the traffic between two connected leaves that each bundle carries when every
/// switch spreads packets evenly over its next hops.
std::vector<BundleShare> spray_shares(const Forwarding& forwarding, DeviceId from_leaf,
                                      DeviceId to_leaf);

}  // namespace railfab
