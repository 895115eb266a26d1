#pragma once
#include "model/topology/clos_layout.h"

namespace railfab {

struct ClosChoice {
  int tiers;
  /// Whether links between switches run at the speed of a NIC's link.
  bool broken_out = false;
};

/// More tiers, larger switches or fewer servers would cure this.
struct DoesNotFit : InfeasibleError {
  using InfeasibleError::InfeasibleError;
};

/// Lays `servers` servers out in exactly that many tiers.
ClosLayout fit_clos(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice);

}  // namespace railfab
