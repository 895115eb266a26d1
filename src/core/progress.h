#pragma once
#include <string_view>

namespace railfab {

/// How long work reports and is cancelled. This base does neither. Any thread may call it.
class Progress {
 public:
  virtual ~Progress() = default;

  /// `done` runs from 0 to 1.
  void report(std::string_view task, double done) {
    check();
    show(task, done);
  }
  /// Throws Interrupted once the user has cancelled.
  virtual void check() {}

 private:
  virtual void show(std::string_view /*task*/, double /*done*/) {}
};

/// For one of many parts of a task: it can be cancelled, but stays off the task's bar.
class CancelOnly : public Progress {
 public:
  explicit CancelOnly(Progress& outer) : outer_(outer) {}
  void check() override { outer_.check(); }

 private:
  Progress& outer_;
};

}  // namespace railfab
