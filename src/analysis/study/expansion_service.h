// What the running hosts get from a half-recabled network, which is no Fabric.
#pragma once
#include "analysis/study/expansion.h"
#include "analysis/study/expansion_wiring.h"

namespace railfab {

/// The running hosts with a NIC that has no link, or is outside the largest set of NICs that all
/// reach each other.
IdVector<BoxId, bool> offline_hosts(const Wiring& wiring, const LiveWires& live);

Service measure_service(const Wiring& wiring, const LiveWires& live);

}  // namespace railfab
