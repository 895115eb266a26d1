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

}  // namespace railfab
