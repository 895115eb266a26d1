#pragma once
#include "front/report/json.h"
#include "sim/packet_report.h"

namespace railfab {

/// Of a run that was recorded, in few enough points to plot: the deepest queues, and the ports that
/// were paused longest.
Json packet_series_json(const Fabric& fabric, const PacketReport& report);

/// `{device, port, peer}`
Json port_json(const Fabric& fabric, ArcId arc);

}  // namespace railfab
