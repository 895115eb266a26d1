// What changes in software between two clusters.
#pragma once
#include "analysis/study/expansion.h"
#include "analysis/study/expansion_match.h"

namespace railfab {

std::vector<IdentityChange> changed_identities(const Cluster& before, const Cluster& after,
                                               const DeviceMatch& match);

/// A renamed switch's config is changed, not removed and added.
std::vector<ConfigChange> changed_configs(const Cluster& before, const Cluster& after,
                                          const DeviceMatch& match, Progress& progress);

}  // namespace railfab
