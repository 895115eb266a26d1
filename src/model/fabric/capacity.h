#pragma once
#include "model/fabric/conditions.h"

namespace railfab {

struct NetworkCapacity {
  /// What all servers' NICs can send at once.
  BitRate injection;
  /// The maximum flow from the first half of the servers to the second.
  BitRate bisection;
};

NetworkCapacity network_capacity(const Fabric& fabric, NetworkId network,
                                 const Conditions& conditions = {});

}  // namespace railfab
