#pragma once
#include <vector>

#include "core/progress.h"
#include "system/os/descriptor.h"

namespace railfab {

/// Makes a folder and its missing parents, and holds it against other runs of railfab. Those that
/// it made and that stay empty go again, so a failed first run leaves nothing.
class FolderLock {
 public:
  FolderLock(const fs::path& folder, Progress& progress);

  /// Also holds the folder that is about to take the first one's place.
  void extend_to(const fs::path& successor);

 private:
  struct MadeFolders {
    std::vector<fs::path> outermost_first;
    ~MadeFolders();
  };

  void make_folders(const fs::path& folder);

  Descriptor folder_;
  Descriptor successor_;
  MadeFolders made_;  // Last, so that they go while the lock is held.
};

}  // namespace railfab
