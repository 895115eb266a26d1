// The pieces from which the offline report joins the path between two GPUs. The ends, inside the
// two servers, depend only on the GPUs' places in them. The way between depends on the two NIC
// ports; where there are too many pairs of those, servers on the same leaves share one way.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

struct WaysQuery {
  /// The ways cover the first so many servers, or as many of them as are quick.
  std::size_t servers = 0;
  /// A guest's traffic takes no PXN.
  bool is_guest = false;
  /// In place of the network's own load balancing.
  bool forces_srv6 = false;
};

Json fabric_ways_json(const PageModel& model, const Forwarding& forwarding, const WaysQuery& query,
                      Progress& progress);

/// The route between the first two GPUs, as `trace` gives it. They share a scale-up domain.
Json scale_up_way_json(const PageModel& model);

}  // namespace railfab
