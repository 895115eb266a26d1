#pragma once
#include "system/os/output_plan.h"

namespace railfab {

/// Links the user's files into `staging` and exchanges it with `folder` in one step, after which
/// `staging` holds nothing that is needed. Returns false, with `folder` untouched, where that is
/// impossible or would lose something. Both paths are canonical.
bool try_swap_output(const fs::path& staging, const fs::path& folder, const OutputPlan& plan,
                     Progress& progress);

}  // namespace railfab
