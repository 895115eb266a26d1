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

/// The given `spines` cannot take a leaf's uplinks.
struct WrongSpines : InfeasibleError {
  WrongSpines(Diagnostic what, std::vector<int> even_counts)
      : InfeasibleError(std::move(what)), candidates(std::move(even_counts)) {}

  /// The counts that would share the uplinks equally.
  std::vector<int> candidates;
};

/// Lays `servers` servers out in exactly that many tiers.
ClosLayout fit_clos(const NetworkSpec& spec, const Located<int>& servers, ClosChoice choice);

}  // namespace railfab
