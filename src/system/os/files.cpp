#include "system/os/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "system/os/descriptor.h"
#include "system/os/draft_file.h"
#include "system/os/os_error.h"

namespace railfab {

File read_file(const std::string& path, Bytes limit) {
  const bool piped = path == "-";
  const Descriptor opened = piped ? Descriptor() : open_to_read(path);
  File file{.path = piped ? "<stdin>" : path};
  read_chunks(piped ? STDIN_FILENO : opened.number(), file.path, [&](std::string_view chunk) {
    if (std::cmp_greater(file.content.size() + chunk.size(), limit.count)) {
      throw InputError({.code = "limit",
                        .where = {file.path},
                        .cause = fmt::format("the file is over the limit of {}", to_text(limit)),
                        .fix = "check that it is the right file, or make it smaller"});
    }
    file.content += chunk;
  });
  return file;
}

void write_new_file(const File& file) {
  const DraftFile draft(file, file.path);
  // Both calls refuse a name that is taken. NFS has only the second, FAT only the first.
  if (renameat2(AT_FDCWD, draft.path.c_str(), AT_FDCWD, file.path.c_str(), RENAME_NOREPLACE) != 0 &&
      (errno == EEXIST || link(draft.path.c_str(), file.path.c_str()) != 0)) {
    throw_os_error("create it", file.path);
  }
}

void require_writable(const std::string& path) {
  std::error_code unknown;
  fs::path place = fs::path(".") / path;
  while (!fs::exists(place, unknown) && place.has_relative_path()) {
    place = place.parent_path();
  }
  if (fs::is_directory(place, unknown) && eaccess(place.c_str(), W_OK) != 0) {
    throw_os_error("write there", path);
  }
}

void write_standard_output(std::string_view text) { write_all(STDOUT_FILENO, "<stdout>", text); }

}  // namespace railfab
