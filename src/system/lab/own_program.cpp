#include "system/lab/own_program.h"

#include <filesystem>

namespace railfab {

// packaging/bundle lays the folder out.
std::vector<std::string> tarball_command(const std::string& name) {
  std::error_code unreadable;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path();
  const auto loader = folder / "railfab-loader";
  if (!std::filesystem::exists(loader, unreadable)) {
    return {};
  }
  return {loader, "--library-path", folder, "--argv0", name, folder / "railfab"};
}

}  // namespace railfab
