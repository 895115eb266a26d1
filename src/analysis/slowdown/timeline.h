#pragma once
#include <cmath>
#include <limits>
#include <vector>

#include "core/instant.h"

namespace railfab {

/// One value for each cell of a Timeline.
using Levels = std::vector<float>;
constexpr float kNoLevel = std::numeric_limits<float>::quiet_NaN();

/// Takes the greater in each cell, or the one that is known.
void overlay(Levels& levels, const Levels& others);

/// The period that is examined, in cells of equal length: from a margin before the time when all
/// was well to a margin after the time when it was slow.
class Timeline {
 public:
  /// The cells get longer with the period and with the cluster, so that memory has a bound.
  Timeline(Instant good, Instant slow, std::size_t links);
  /// The same period, for samples that are so far apart.
  Timeline(const Timeline& finer, Seconds step);

  int cells() const { return cells_; }
  Seconds step() const { return step_; }
  Instant start_of(int cell) const { return start_ + cell * step_; }
  /// In cells, and not clamped.
  double position(Instant time) const { return (time - start_) / step_; }
  /// From 0 to `cells`.
  int cell_at(Instant time) const;
  /// Whether something that began in this cell began between the two times.
  bool is_between(int cell) const;
  /// How far apart two onsets may be, and be the same: scrapes and steps blur each.
  Seconds blur() const;

  Instant before;
  Instant after;

 private:
  void lay_out();

  Seconds step_;
  Instant start_;
  int cells_ = 0;
};

}  // namespace railfab
