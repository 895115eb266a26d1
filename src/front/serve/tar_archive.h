#pragma once
#include "core/text.h"

namespace railfab {

/// In the ustar format of POSIX, under `folder`. Scripts are executable, and no time is recorded.
std::string tar_archive(const std::string& folder, const std::vector<File>& files);

}  // namespace railfab
