// A cluster that was adopted keeps its own addresses and ASNs until it takes the rendered configs.
#pragma once
#include "analysis/diagnose/diagnosis.h"

namespace railfab {

/// Whether the backend is from a link list, and most of its addresses or ASNs are not the plan's.
bool has_own_addressing(const Inquiry& inquiry);

/// Checks cables, ports and whether sessions are up. `evidence` is the inquiry's, and loses all
/// that depends on the address plan.
CheckResult check_without_addressing(Inquiry& inquiry, Evidence& evidence);

}  // namespace railfab
