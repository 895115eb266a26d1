#pragma once
#include <optional>
#include <string>
#include <vector>

#include "model/fabric/fabric.h"

namespace railfab {

/// About the first link between switches whose speed the catalogue rules out for adaptive routing.
/// It has a cause and a fix.
std::optional<Diagnostic> speed_without_adaptive_routing(const Fabric& fabric,
                                                         const Network& network);

/// For a prediction under `balancing`: that the network's switches are known not to do it.
std::vector<std::string> balancing_notes(const Fabric& fabric, const Network& network,
                                         LoadBalancing balancing);

}  // namespace railfab
