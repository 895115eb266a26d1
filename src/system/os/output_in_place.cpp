#include "system/os/output_in_place.h"

#include <unistd.h>

#include <ranges>

namespace railfab {
namespace {

void list_old_and_new(const fs::path& staging, const fs::path& folder, const OutputPlan& plan) {
  Manifest both = plan.before;
  for (const auto& [path, hashes] : plan.after) {
    both[path].insert(hashes.begin(), hashes.end());
  }
  const fs::path draft = staging / ".railfab-both";
  create_file(draft, folder / kManifestName, to_text(both));
  fs::rename(draft, folder / kManifestName);
}

void remove_stale(const fs::path& folder, const OutputPlan& plan) {
  for (const std::string& path : plan.own_files) {
    if (!plan.after.contains(path)) {
      fs::remove(folder / path);
    }
  }
  // Children sort after their parents, and rmdir spares a folder that holds anything.
  for (const std::string& path : std::views::reverse(plan.own_folders)) {
    rmdir((folder / path).c_str());
  }
}

/// A new folder moves whole, because making one could fail on a full disk.
std::string outermost_new_part(const fs::path& folder, const std::string& path) {
  for (const std::string& above : folders_above(path)) {
    if (!fs::exists(folder / above)) {
      return above;
    }
  }
  return path;
}

}  // namespace

void move_output_in_place(const fs::path& staging, const fs::path& folder, const OutputPlan& plan) {
  list_old_and_new(staging, folder, plan);
  for (const auto& [path, new_name] : plan.set_aside) {
    fs::rename(folder / path, folder / new_name);
  }
  remove_stale(folder, plan);
  for (const auto& [path, hashes] : plan.after) {
    if (fs::exists(staging / path)) {
      const std::string part = outermost_new_part(folder, path);
      fs::rename(staging / part, folder / part);
    }
  }
  fs::rename(staging / kManifestName, folder / kManifestName);
}

}  // namespace railfab
