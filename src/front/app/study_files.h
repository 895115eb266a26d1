#pragma once
#include <map>
#include <mutex>

#include "model/spec/keys.h"
#include "system/sweep/message_pipe.h"

namespace railfab {

/// The files that a study names, each read once. Points see these copies, so a file that changes
/// during a sweep, or that another machine lacks, makes no difference.
class StudyFiles {
 public:
  /// Reads the disk whenever a file is first named.
  StudyFiles() = default;
  /// Reads nothing. `copies` is the result of `packed`.
  explicit StudyFiles(const PipeMessage& copies);

  /// What `name` means in the file at `naming_path`. Adds a line with its digest to `digests`. Any
  /// thread may call it.
  const File& load(const std::string& naming_path, const Text& name, Bytes limit,
                   std::string& digests);
  PipeMessage packed() const;

 private:
  struct Copy {
    File file;
    std::string digest;
  };

  bool reads_disk_ = true;
  std::mutex mutex_;
  std::map<std::string, Copy> copies_;
  Bytes total_;
};

}  // namespace railfab
