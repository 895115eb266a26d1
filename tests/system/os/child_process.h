#pragma once
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <system_error>

#include "support/errors.h"
#include "system/os/signals.h"

namespace railfab {

/// Runs `action` in a forked child, which exits with 1 if an expectation in it fails.
inline pid_t start_child(const std::function<void()>& action) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  if (child == 0) {
    alarm(60);  // A hang fails the test.
    EXPECT_NO_THROW(action());
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  return child;
}

/// The exit code, or minus the signal that ended the child.
inline int wait_for_child(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

inline int run_in_child(const std::function<void()>& action) {
  return wait_for_child(start_child(action));
}

/// Stands in for a full disk. Call it in a child.
inline void limit_file_size(rlim_t bytes) {
  install_signal_handlers();
  const rlimit limit{bytes, bytes};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

}  // namespace railfab
