#pragma once
#include <chrono>
#include <mutex>

#include "core/progress.h"

namespace railfab {

/// Stops work on Ctrl-C, and draws a bar on standard error if that is a terminal.
class TerminalProgress : public Progress {
 public:
  TerminalProgress();
  ~TerminalProgress() override;
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;

  void check() override;

 private:
  void show(std::string_view task, double done) override;

  const bool is_terminal_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_draw_;
  bool has_drawn_ = false;
};

}  // namespace railfab
