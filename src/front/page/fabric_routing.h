// BGP sessions and next hops under the page's faults, beside those of the healthy fabric.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// The sessions on the link: one, or one for each family where it is numbered.
int bgp_sessions_on(const Cluster& cluster, LinkId link);

/// A switch's destinations, grouped by how many next hops it has and had.
Json next_hops_json(const Forwarding& forwarding, DeviceId switch_id);

/// The totals of each network.
Json routing_totals_json(const PageModel& model, Progress& progress);

}  // namespace railfab
