#pragma once
#include "analysis/study/expansion_wiring.h"
#include "core/progress.h"

namespace railfab {

/// First its old wires come out, then its new ones go in.
struct WireBatch {
  std::vector<WireId> unplug;
  std::vector<WireId> plug;
};

/// Orders the work. A new wire goes in as soon as its ports are free, and an old one stays until
/// its port is needed. Each batch is the gentlest that makes progress.
std::vector<WireBatch> order_batches(const Wiring& wiring, Progress& progress);

/// The running hosts with a NIC that cannot keep a link while it is recabled.
std::vector<BoxId> hosts_to_drain(const Wiring& wiring);

}  // namespace railfab
