#include "system/os/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "system/os/os_error.h"

namespace railfab {
namespace {

/// A file system without locks counts as free: refusing to write there would help nobody.
bool try_lock(const Descriptor& folder) {
  return flock(folder.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool is_still_at(const Descriptor& folder, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(folder.number(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder, Progress& progress) {
  while (true) {
    make_folders(folder);
    folder_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder_.number() < 0) {
      throw_os_error("use it as the output folder", folder);
    }
    // The run before us may have swapped the folder since we opened it.
    if (try_lock(folder_) && is_still_at(folder_, folder)) {
      return;
    }
    progress.report("waiting for another run", 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void FolderLock::extend_to(const fs::path& successor) {
  successor_ = open_to_read(successor);
  try_lock(successor_);
}

void FolderLock::make_folders(const fs::path& folder) {
  fs::path path;
  for (const fs::path& part : folder) {
    path /= part;
    if (mkdir(path.c_str(), 0777) == 0) {
      made_.outermost_first.push_back(path);
    } else if (errno != EEXIST) {
      throw_os_error("make the output folder", folder);
    }
  }
}

FolderLock::MadeFolders::~MadeFolders() {
  for (; !outermost_first.empty(); outermost_first.pop_back()) {
    rmdir(outermost_first.back().c_str());
  }
}

}  // namespace railfab
