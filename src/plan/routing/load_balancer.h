#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

struct LoadBalancer {
  enum class Choice { hashed, planned, sprayed };

  LoadBalancing value;
  Choice choice;
  /// Whether packets that leave their leaf get an outer IPv6 header.
  bool encapsulates = false;
  bool runs_on_infiniband = false;
};

/// Throws if the network's technology lacks it.
const LoadBalancer& load_balancer_for(const Network& network, const Located<LoadBalancing>& asked);

}  // namespace railfab
