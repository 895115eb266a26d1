#pragma once
#include "model/spec/study_grid.h"

namespace railfab {

/// Throws where another setting would override one that an axis makes, as `lb` does
/// `backend.load_balancing`: the points would have labels that are not true.
void require_effective_axes(const StudyGrid& grid);

}  // namespace railfab
