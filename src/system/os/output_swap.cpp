#include "system/os/output_swap.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>

namespace railfab {
namespace {

/// With more, this is somebody's working tree, and rebuilding it would be slow and rude.
constexpr int kMostForeignEntries = 1000;

/// All zeros if nothing is there.
struct stat inode_at(const fs::path& path) {
  struct stat inode{};
  lstat(path.c_str(), &inode);
  return inode;
}

class OutputSwap {
 public:
  OutputSwap(fs::path staging, fs::path folder, const OutputPlan& plan)
      : staging_(std::move(staging)), folder_(std::move(folder)), plan_(plan) {}

  /// Gives the staged tree what the user has under `path`.
  bool carry_over(const fs::path& path) {
    const struct stat inode = inode_at(folder_ / path);
    seen_[path] = inode.st_ino;
    if (plan_.own_files.contains(path) || path == kManifestName) {
      return true;
    }
    const bool foreign = !plan_.own_folders.contains(path);
    if (foreign && ++foreign_entries_ > kMostForeignEntries) {
      return false;
    }
    if (S_ISDIR(inode.st_mode)) {
      return carry_folder(path, inode, foreign);
    }
    const auto moved = plan_.set_aside.find(path);
    const fs::path copy =
        staging_ / (moved == plan_.set_aside.end() ? path : fs::path(moved->second));
    std::error_code error;
    fs::create_directories(copy.parent_path(), error);
    fs::create_hard_link(folder_ / path, copy, error);
    return !error;
  }

  bool exchange() const {
    return renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, folder_.c_str(), RENAME_EXCHANGE) == 0;
  }

  /// Moves back what other programs saved between `carry_over` and `exchange`.
  void rescue_late_files() const {
    for (const auto& entry : fs::recursive_directory_iterator(staging_)) {
      const std::string path = entry.path().lexically_relative(staging_);
      const struct stat inode = inode_at(entry);
      const auto seen = seen_.find(path);
      if (S_ISDIR(inode.st_mode) || (seen != seen_.end() && seen->second == inode.st_ino)) {
        continue;
      }
      const fs::path home =
          folder_ /
          (plan_.after.contains(path) ? free_edited_name(folder_, path, plan_.after) : path);
      fs::create_directories(home.parent_path());
      fs::rename(entry, home);
    }
  }

 private:
  bool carry_folder(const fs::path& path, const struct stat& inode, bool foreign) {
    const fs::path original = folder_ / path;
    const bool is_mount_point = inode.st_dev != inode_at(staging_).st_dev;
    const bool has_acl = getxattr(original.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
    if (is_mount_point || has_acl || access(original.c_str(), R_OK | W_OK | X_OK) != 0) {
      return false;
    }
    for (const fs::path& child : fs::directory_iterator(original)) {
      if (!carry_over(path / child.filename())) {
        return false;
      }
    }
    const fs::path copy = staging_ / path;
    if (!foreign && !S_ISDIR(inode_at(copy).st_mode)) {
      return true;  // It held only stale files.
    }
    std::error_code error;
    fs::create_directories(copy, error);
    return chown(copy.c_str(), inode.st_uid, inode.st_gid) == 0 &&
           chmod(copy.c_str(), inode.st_mode & ALLPERMS) == 0;
  }

  fs::path staging_;
  fs::path folder_;
  const OutputPlan& plan_;
  std::map<std::string, ino_t> seen_;
  int foreign_entries_ = 0;
};

}  // namespace

bool try_swap_output(const fs::path& staging, const fs::path& folder, const OutputPlan& plan,
                     Progress& progress) {
  OutputSwap swap(staging, folder, plan);
  if (!swap.carry_over("")) {
    return false;
  }
  progress.report("replacing the output", 1);
  if (!swap.exchange()) {
    return false;
  }
  try {
    swap.rescue_late_files();
  } catch (const fs::filesystem_error&) {
    // Left at `staging`, the files that were not rescued would be removed.
    const fs::path kept = free_edited_name("", folder, {});
    fs::rename(staging, kept);
    throw EnvironmentError({.where = {folder},
                            .cause = "another program wrote here while the output was replaced",
                            .fix = fmt::format("take its files from {}", kept.string())});
  }
  return true;
}

}  // namespace railfab
