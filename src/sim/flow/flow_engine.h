// The flow engine: every stream runs at its weighted max-min fair rate over scale-up ports, NIC
// links and fabric links, and rates change only when a stream starts or ends.
#pragma once
#include "sim/scenario.h"

namespace railfab {

/// The most (stream, resource) pairs that the solver may hold: about 1 GiB.
constexpr std::int64_t kMostDemands = 1 << 26;

Outcome run_flow_engine(const Scenario& scenario, Progress& progress);

}  // namespace railfab
