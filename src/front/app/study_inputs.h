#pragma once
#include "core/progress.h"
#include "front/app/study_files.h"
#include "model/spec/study_grid.h"

namespace railfab {

/// For each point, a text of all that decides its result: the version, its settings, and the digest
/// of each file that it reads. Those files are then in `files`.
///
/// Throws for a choice with which no point can be read, such as a misspelt one. A point that fails
/// only through a combination of choices is left to fail when it runs.
std::vector<std::string> read_point_inputs(const std::string& study_path, const StudyGrid& grid,
                                           StudyFiles& files, int threads, Progress& progress);

}  // namespace railfab
