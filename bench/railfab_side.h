#pragma once
#include "flow_sets.h"

namespace railfab::bench {

/// Routes and runs the flows in railfab's engine, and writes the phases and the finishes.
void run_railfab_side(const FlowSet& set);

/// Writes SimGrid's input, with the paths that railfab's engine takes.
void write_routed_flows(const FlowSet& set);

}  // namespace railfab::bench
