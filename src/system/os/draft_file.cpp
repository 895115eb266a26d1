#include "system/os/draft_file.h"

#include <fmt/core.h>

#include <random>

#include "core/random.h"
#include "system/os/descriptor.h"

namespace railfab {
namespace {

std::string draft_prefix(const fs::path& target) {
  return fmt::format(".railfab-{:016x}-", hash_name(target.filename().string()));
}

}  // namespace

DraftFile::DraftFile(const File& file, const fs::path& target)
    : ScratchPath(fs::path(target).replace_filename(
          fmt::format("{}{:08x}", draft_prefix(target), std::random_device()()))) {
  const std::string prefix = draft_prefix(target);
  std::error_code error;
  for (fs::directory_iterator entry(("." / target).parent_path(), error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) {
      fs::remove(entry->path(), error);
    }
  }
  create_file(path, file.path, file.content);
}

}  // namespace railfab
