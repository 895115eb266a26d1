#pragma once
#include "core/text.h"
#include "model/spec/study_grid.h"

namespace railfab {

constexpr int kMostStudyPoints = 100'000;
constexpr int kMostStudyAxes = 32;

/// `overrides` are those of --set. Values are checked when a point is read, as simulate's are.
StudyGrid read_study(const File& file, const std::vector<Text>& overrides);

}  // namespace railfab
