// The design as series, so that the rules need not name a device and stay the same as it grows.
#pragma once
#include "plan/config/metrics.h"
#include "plan/config/plans.h"

namespace railfab {

/// What railfab_port_info says of a port, and what every recorded series of a port has.
constexpr std::string_view kPortLabels =
    "design, network, device, port, role, tier, facing, peer, peer_port, rail, plane, rack, cable, "
    "lossless";

/// The label of railfab_port_info that holds a reporter's name for the port.
std::string_view joining_label(Reporter reporter);

/// The `design` label, which keeps two clusters in one Prometheus apart.
std::string design_label(const Fabric& fabric);

/// In the text format of node_exporter's textfile collector.
std::string render_port_series(const Plans& plans, Progress& progress);

}  // namespace railfab
