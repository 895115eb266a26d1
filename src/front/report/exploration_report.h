#pragma once
#include <string>
#include <vector>

#include "analysis/study/exploration.h"
#include "front/report/format.h"

namespace railfab {

std::string format_exploration(const Exploration& found, Format format);

/// The JSON form, and a spec for each design on the front.
std::vector<File> exploration_files(const Exploration& found);

}  // namespace railfab
