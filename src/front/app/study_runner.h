#pragma once
#include "front/app/study_files.h"
#include "model/spec/study_grid.h"
#include "system/sweep/worker_pool.h"

namespace railfab {

/// Runs points, each to its outcome as JSON. It reads no file but through `files`.
RunPoint study_runner(std::string study_path, StudyGrid grid, std::shared_ptr<StudyFiles> files);

}  // namespace railfab
