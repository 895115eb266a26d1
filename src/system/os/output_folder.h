#pragma once
#include <string>
#include <vector>

#include "core/error.h"
#include "core/progress.h"
#include "core/text.h"

namespace railfab {

/// Makes `folder` hold `files` (paths relative to it) in place of what railfab last wrote there.
Warnings replace_output_folder(const std::string& folder, const std::vector<File>& files,
                               Progress& progress);

}  // namespace railfab
