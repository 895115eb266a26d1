// One point of a study, as the request to `simulate` that it stands for.
#pragma once
#include "analysis/study/changes.h"
#include "front/app/request.h"
#include "front/app/study_files.h"
#include "model/spec/study_grid.h"
#include "model/spec/workload_spec.h"

namespace railfab {

/// What the flags ask for, with their files read.
struct PointWork {
  Simulation simulation;
  const File* flow_file = nullptr;
  std::optional<Workload> jobs;
};

class StudyPoint {
 public:
  StudyPoint(std::string study_path, StudySettings its_settings, StudyFiles& files);

  Spec read_design();
  PointWork read_work(Warnings& warnings);
  /// Throws if flags do not go together. It reads the disk.
  void check_flags() const;

  /// A line for each setting that `read_design` or `read_work` reads, but for the seed.
  std::string design_text() const;
  std::string work_text() const;

  /// Moves a message from a flag to the line of the study that gave it.
  Diagnostic located(Diagnostic message) const;

  const StudySettings settings;
  Request request;
  /// A line for each file read so far.
  std::string digests;

 private:
  const File* load_named(std::string_view key, Bytes limit);
  Loader loader_for(const File& file);

  std::string study_path_;
  StudyFiles& files_;
};

}  // namespace railfab
