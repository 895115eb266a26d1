#pragma once
#include <optional>

#include "model/spec/spec.h"

namespace railfab {

/// Where a network's design ends as `servers.max_count` rises.
struct GrowthLimit {
  /// The fewest servers that today's tiers cannot hold.
  int servers = 0;
  /// What that many need; 0 when the spec's keys allow no fabric for them.
  int tiers = 0;
};

/// Empty for a link list, and for a design that holds as many GPUs as a spec may have.
std::optional<GrowthLimit> find_growth_limit(const ServerSpec& servers, const NetworkSpec& network);

}  // namespace railfab
