#pragma once
#include "system/os/output_plan.h"

namespace railfab {

/// Moves the output from `staging` into `folder` by renames. If it is killed, every file is whole
/// and the manifest lists both its old and its new hash.
void move_output_in_place(const fs::path& staging, const fs::path& folder, const OutputPlan& plan);

}  // namespace railfab
