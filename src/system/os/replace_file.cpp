#include "system/os/replace_file.h"

#include <cstdio>

#include "system/os/descriptor.h"
#include "system/os/draft_file.h"
#include "system/os/os_error.h"

namespace railfab {

void replace_file(const File& file) {
  std::error_code absent;
  const fs::file_status old = fs::status(file.path, absent);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    throw InputError({.where = {file.path},
                      .cause = "this is not a regular file",
                      .fix = "name a file, or - for standard output"});
  }
  const fs::path resolved = fs::canonical(file.path, absent);
  const fs::path target = absent ? fs::path(file.path) : resolved;
  const DraftFile draft(file, target);
  if (fs::exists(old)) {
    fs::permissions(draft.path, old.permissions(), absent);
  }
  if (std::rename(draft.path.c_str(), target.c_str()) != 0) {
    throw_os_error("replace it", file.path);
  }
}

}  // namespace railfab
