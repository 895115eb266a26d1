#pragma once
#include "analysis/change/change_plan.h"

namespace railfab {

/// What `render` or `build` wrote to the folder: the devices' files, and the others that `later`
/// has too. Without a manifest, it takes the files that it finds.
EarlierRender read_earlier_render(const std::string& folder, const std::vector<File>& later,
                                  Warnings& warnings, Progress& progress);

}  // namespace railfab
