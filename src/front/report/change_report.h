#pragma once
#include <span>

#include "analysis/change/change_plan.h"
#include "front/report/format.h"

namespace railfab {

/// plan.txt and plan.json, in the patches' folder. None for a plan without steps.
std::vector<File> change_plan_files(const ChangePlan& plan);

/// What `render --since` prints, having written `files` to `folder`.
std::string format_change(const std::string& folder, std::span<const File> files,
                          const ChangePlan& plan, Format format);

}  // namespace railfab
