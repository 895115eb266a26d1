#include "system/os/os_error.h"

#include <fmt/format.h>

#include <system_error>

#include "core/error.h"
#include "core/text.h"

namespace railfab {

void throw_os_error(std::string_view action, const std::string& path, int number) {
  const auto with = [&](const char* code, const char* fix) {
    const std::string reason = to_lower(std::generic_category().message(number));
    return Diagnostic{.code = code,
                      .where = {path},
                      .cause = fmt::format("cannot {}: {}", action, reason),
                      .fix = fix};
  };
  switch (number) {
    case EINTR:
      throw Interrupted();
    case ENOENT:
      throw InputError(with("not_found", "check the path and the current folder"));
    case EISDIR:
      throw InputError(with("bad_path", "name a file, not a folder"));
    case ENOTDIR:
      throw InputError(
          with("bad_path", "a file is where the path needs a folder; use another path"));
    case ELOOP:
    case ENAMETOOLONG:
      throw InputError(with("bad_path", "check the path and its symbolic links"));
    case EEXIST:
      throw InputError(with("exists", "move it away, or choose another name"));
    case ENOSPC:
    case EDQUOT:
      throw EnvironmentError(with("disk_full", "free some space, or write to another disk"));
    case EFBIG:
      throw EnvironmentError(with("disk_full", "raise `ulimit -f`, or write to another disk"));
    case EACCES:
    case EPERM:
      throw EnvironmentError(with("permission", "check its owner and mode, and its folder's"));
    case EROFS:
      throw EnvironmentError(with("permission", "write to another disk"));
    case EPIPE:
      throw EnvironmentError(with("closed_pipe", "let the next command read to the end"));
    default:
      throw EnvironmentError(with("environment", "check the file system, then try again"));
  }
}

}  // namespace railfab
