#pragma once
#include <filesystem>
#include <system_error>
#include <utility>

namespace railfab {

/// Removes whatever is at `path` when it goes out of scope.
struct ScratchPath {
  std::filesystem::path path;

  explicit ScratchPath(std::filesystem::path where) : path(std::move(where)) {}
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;
  ~ScratchPath() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

}  // namespace railfab
