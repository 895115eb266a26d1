// The answer of `railfab paths` for one network.
#pragma once
#include "analysis/study/traffic.h"
#include "plan/addressing/sid_plan.h"

namespace railfab {

struct PathStudy {
  Traffic traffic;
  Steering steering;
  /// Its bytes are to be multiplied by the traffic's scale.
  PathPlan plan;
  /// No entries unless they were asked for.
  PlannedPaths backups;
  /// Absent for pinned routes.
  std::optional<SidPlan> sids;
  /// The flows on the busiest link under ECMP, as a mean over launches. Absent if that is slow to
  /// find.
  std::optional<double> ecmp_link_load;
};

void warn_of_flows_between_tenants(const Fabric& fabric, std::span<const JobFlow> flows,
                                   Warnings& warnings);

/// What the caller goes on to make of every path. That takes more memory than the plan.
enum class PathListing { none, one_list, lists_and_routes };

/// Skips, with a warning, an InfiniBand network beside an Ethernet one. Backups are planned for
/// traffic of up to `most_backups` flows.
std::vector<PathStudy> study_paths(const Cluster& cluster, std::vector<Traffic> traffic,
                                   const RunOptions& options, std::size_t most_backups,
                                   Warnings& warnings, Progress& progress,
                                   PathListing listing = PathListing::none);

}  // namespace railfab
