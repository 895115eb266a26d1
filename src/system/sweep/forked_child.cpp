#include "system/sweep/forked_child.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/error.h"
#include "core/text.h"
#include "system/os/process.h"

namespace railfab {
namespace {

[[noreturn]] void refuse_fork() {
  throw EnvironmentError(
      {.cause = "cannot start a worker: " + to_lower(std::strerror(errno)),
       .fix = "use fewer --threads, or check the free memory, `ulimit -u` and `ulimit -n`"});
}

// Nothing may unwind from here into the parent's frames.
[[noreturn]] void live_as_child(const std::function<void(MessagePipe&)>& body, int socket,
                                ForkedChild::OpenFiles files, int parent) {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) {
    _exit(1);
  }
  if (files == ForkedChild::OpenFiles::closed) {
    socket = dup2(socket, STDERR_FILENO + 1);
    closefrom(socket + 1);
  }
  try {
    MessagePipe pipe{Descriptor(socket)};
    body(pipe);
    _exit(0);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

ForkedChild::ForkedChild(const std::function<void(MessagePipe&)>& body, OpenFiles files) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    refuse_fork();
  }
  pipe = MessagePipe(Descriptor(ends[0]));
  const Descriptor far_end(ends[1]);
  // A parent that ignores it would take the exit status away.
  std::signal(SIGCHLD, SIG_DFL);
  const int parent = getpid();
  pid_ = fork();
  if (pid_ < 0) {
    refuse_fork();
  }
  if (pid_ == 0) {
    close(ends[0]);
    live_as_child(body, ends[1], files, parent);
  }
}

int ForkedChild::end() {
  if (pid_ == 0) {
    return 0;
  }
  kill(pid_, SIGKILL);
  return reap_process(std::exchange(pid_, 0));
}

}  // namespace railfab
