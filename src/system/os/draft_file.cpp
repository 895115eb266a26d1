#include "system/os/draft_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <random>

#include "core/random.h"
#include "system/os/descriptor.h"

namespace railfab {
namespace {

std::string draft_prefix(const fs::path& target) {
  return fmt::format(".railfab-{:016x}-", hash_name(target.filename().string()));
}

/// `rest` is a draft's name after its prefix.
bool has_lost_its_writer(std::string_view rest) {
  pid_t writer = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), writer);
  return writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH);
}

}  // namespace

DraftFile::DraftFile(const File& file, const fs::path& target)
    : ScratchPath(fs::path(target).replace_filename(
          fmt::format("{}{}-{:08x}", draft_prefix(target), getpid(), std::random_device()()))) {
  const std::string prefix = draft_prefix(target);
  std::error_code error;
  for (fs::directory_iterator entry(("." / target).parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && has_lost_its_writer(name.substr(prefix.size()))) {
      fs::remove(entry->path(), error);
    }
  }
  create_file(path, file.path, file.content);
}

}  // namespace railfab
