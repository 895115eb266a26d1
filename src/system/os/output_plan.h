#pragma once
#include <map>
#include <set>
#include <string>

#include "core/error.h"
#include "core/progress.h"
#include "system/os/descriptor.h"
#include "system/os/manifest.h"

namespace railfab {

/// What becomes of an output folder's contents. Paths are relative to it; whatever is not named
/// here is the user's, and stays.
struct OutputPlan {
  Manifest before;
  Manifest after;
  /// Files that are as railfab wrote them, and so may go.
  std::set<std::string> own_files;
  /// Real folders above listed files. They go if nothing is left in them.
  std::set<std::string> own_folders;
  /// Edited files that are in the way, and their new names.
  std::map<std::string, std::string> set_aside;
  Warnings warnings;
};

/// Only reads. Throws if something of the user's is in the way of a file in `after`.
OutputPlan plan_output(const fs::path& folder, Manifest after, Progress& progress);

/// The first of PATH.edited, PATH.edited.2, ... that is free now and in `after`.
std::string free_edited_name(const fs::path& folder, const std::string& path,
                             const Manifest& after);

}  // namespace railfab
