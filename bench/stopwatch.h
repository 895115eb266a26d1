#pragma once
#include <utility>

#include "core/units.h"

namespace railfab::bench {

class Stopwatch {
 public:
  /// Wall time since the last lap, or since it was made.
  Seconds lap() {
    const auto now = Clock::now();
    return now - std::exchange(start_, now);
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace railfab::bench
