#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// How long each link between the backend's switches is busy while every GPU sends to one half the
/// cluster away: under ECMP, SRv6 and spraying, or under their counterparts on InfiniBand.
Json link_load_json(const PageModel& model, Progress& progress);

}  // namespace railfab
