#include "front/cli/terminal_progress.h"

#include <fmt/core.h>

#include <cstdio>

#include "core/error.h"
#include "front/cli/terminal.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

// Also the wait before the first draw, so that quick commands show no bar.
constexpr std::chrono::milliseconds kRedrawAfter{200};
constexpr int kBarWidth = 30;

}  // namespace

TerminalProgress::TerminalProgress()
    : is_terminal_(has_capable_terminal()),
      next_draw_(std::chrono::steady_clock::now() + kRedrawAfter) {}

TerminalProgress::~TerminalProgress() {
  if (has_drawn_) {
    std::fputs("\r\033[K", stderr);
  }
}

void TerminalProgress::check() {
  if (interrupt_requested()) {
    throw Interrupted();
  }
}

void TerminalProgress::show(std::string_view task, double done) {
  if (!is_terminal_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now >= next_draw_) {
    next_draw_ = now + kRedrawAfter;
    has_drawn_ = true;
    const std::string bar(static_cast<std::size_t>(done * kBarWidth), '#');
    std::fputs(
        fmt::format("\r\033[K{} [{:<{}}] {:3.0f}%", task, bar, kBarWidth, 100 * done).c_str(),
        stderr);
  }
}

}  // namespace railfab
