// A network's headline figures, counted from the graph as cabled.
#pragma once
#include <optional>
#include <vector>

#include "model/fabric/fabric.h"

namespace railfab {

/// Links, totalled over a tier.
struct LinkTotal {
  std::int64_t count = 0;
  BitRate bandwidth;
  BitRate fastest;
};

struct TierSummary {
  int tier = 0;
  std::string role;
  int switches = 0;
  LinkTotal down;
  LinkTotal up;

  /// Empty on the top tier.
  std::optional<double> oversubscription() const;
};

struct NetworkSummary {
  std::vector<TierSummary> tiers;
  /// What all NICs can send at once.
  BitRate injection;
  /// What the first half of the servers can send to the second.
  BitRate bisection;
};

NetworkSummary summarize(const Fabric& fabric, NetworkId network);

}  // namespace railfab
