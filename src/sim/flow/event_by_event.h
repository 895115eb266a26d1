#pragma once

#include "sim/flow/resources.h"

namespace railfab {

/// The most (stream, resource) pairs that the solver may hold.
constexpr std::int64_t kMostDemands = 1 << 26;

/// Holds all of a launch's streams, and follows every start and end. The scenario's memory is as of
/// some moment before.
Outcome run_event_by_event(const Scenario& scenario, const ResourceMap& resources,
                           const IdVector<ResourceId, double>& capacities, Progress& progress);

}  // namespace railfab
