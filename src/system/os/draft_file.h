#pragma once
#include "core/text.h"
#include "system/os/scratch_path.h"

namespace railfab {

/// The content of `file` under a hidden name beside `target`, until it is renamed to that.
struct DraftFile : ScratchPath {
  /// It removes the drafts for `target` that killed runs have left.
  DraftFile(const File& file, const std::filesystem::path& target);
};

}  // namespace railfab
