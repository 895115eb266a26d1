#pragma once
#include "model/topology/clos_layout.h"

namespace railfab {

/// The layout with the fewest tiers. If there is none, the error says what would fit.
ClosLayout size_clos(const NetworkSpec& spec, const Located<int>& servers);

}  // namespace railfab
