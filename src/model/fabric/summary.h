// A network's headline figures, counted from the graph as cabled.
#pragma once
#include <optional>
#include <vector>

#include "model/fabric/capacity.h"

namespace railfab {

struct LinkTotal {
  std::int64_t count = 0;
  BitRate bandwidth;
  BitRate fastest;
};

struct PortBudget {
  std::int64_t used = 0;
  std::int64_t free = 0;
  std::int64_t reserved = 0;
};

struct TierSummary {
  int tier = 0;
  std::string role;
  int switches = 0;
  LinkTotal down;
  LinkTotal up;
  /// Links within the tier, and of those the ones between groups.
  LinkTotal across;
  LinkTotal global;
  PortBudget ports;
  /// Bandwidth down over bandwidth up. All are empty on the top tier.
  std::optional<double> oversubscription;
  std::optional<double> worst_oversubscription;
  std::optional<double> full_oversubscription;
  /// Of the worst leaf or pod, with one switch above it down. Empty if that cuts it off.
  std::optional<double> degraded_oversubscription;
};

/// Routers inside servers, and the links to them, are not counted.
struct NetworkSummary : NetworkCapacity {
  std::vector<TierSummary> tiers;
  std::int64_t switches = 0;
  std::int64_t links = 0;
  /// The most links between switches on the shortest way between two leaves.
  int diameter = 0;
};

NetworkSummary summarize(const Fabric& fabric, NetworkId network);

}  // namespace railfab
