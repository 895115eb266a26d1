#pragma once
#include "core/memory_budget.h"
#include "plan/workload/schedule.h"

namespace railfab {

/// The least time in which any routing could move a schedule's bytes and their headers: the
/// longest that a GPU's scale-up port, a NIC's link or a cut of the fabric needs for its share,
/// or that a chain of streams needs with nothing in its way.
Seconds least_time(const Forwarding& forwarding, const Schedule& schedule, Progress& progress);
Bytes memory_for_least_time(const Fabric& fabric, const Schedule& schedule);

}  // namespace railfab
