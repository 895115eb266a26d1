#include "system/os/named_file.h"

#include <fmt/core.h>

#include <filesystem>

#include "system/os/files.h"

namespace railfab {

std::function<File(const Text& name, Bytes limit)> loader_beside(const File& file) {
  return [path = file.path](const Text& name, Bytes limit) {
    // A path from --set is relative to where the user is.
    const auto folder = name.where.line > 0 ? std::filesystem::path(path).parent_path() : "";
    try {
      return read_file((folder / name.value).string(), limit);
    } catch (const InputError& error) {
      Diagnostic located = error.diagnostic();
      located.cause = fmt::format("{}: {}", located.where.file, located.cause);
      located.where = name.where;
      throw InputError(located);
    }
  };
}

}  // namespace railfab
