#include "system/os/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "core/error.h"
#include "system/os/os_error.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

/// After a failed read or write: returns once it is worth another try, or throws.
void await_retry(pollfd wanted, std::string_view action, const std::string& name) {
  // A parent process may hand us a non-blocking pipe.
  if (errno == EAGAIN) {
    poll(&wanted, 1, -1);
  } else if (errno != EINTR) {
    throw_os_error(action, name);
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

Descriptor open_to_read(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) {
    throw_os_error("read it", path);
  }
  return file;
}

void read_chunks(int descriptor, const std::string& name,
                 const std::function<void(std::string_view)>& on_chunk) {
  std::array<char, 65536> buffer;
  while (!interrupt_requested()) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) {
      return;
    }
    if (count > 0) {
      on_chunk({buffer.data(), static_cast<std::size_t>(count)});
    } else {
      await_retry({.fd = descriptor, .events = POLLIN}, "read it", name);
    }
  }
  throw Interrupted();
}

void write_all(int descriptor, const std::string& name, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(count);
    } else {
      await_retry({.fd = descriptor, .events = POLLOUT}, "write it", name);
    }
    // Checked after the write, so that the report of an interruption still gets out.
    if (!text.empty() && interrupt_requested()) {
      throw Interrupted();
    }
  }
}

void create_file(const fs::path& path, const std::string& name, std::string_view text) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0) {
    throw_os_error("create it", name);
  }
  write_all(file.number(), name, text);
  // NFS reports a full disk only now.
  if (close(file.release()) != 0) {
    throw_os_error("write it", name);
  }
}

}  // namespace railfab
