// When a level changed and stayed changed. Medians judge it, so that checkpoints, bursts and lost
// scrapes do not count.
#pragma once
#include <functional>
#include <optional>
#include <span>

#include "analysis/slowdown/timeline.h"

namespace railfab {

struct LevelStep {
  /// The first with the new level.
  int cell = 0;
  double before = 0;
  double after = 0;
  /// It may have begun so much earlier or later: in noise, in a gap, or behind a deeper dip.
  int early_cells = 0;
  int late_cells = 0;

  double loss() const { return 1 - after / before; }
};

/// Of those that are known; NaN if none is.
double median_level(std::span<const float> levels);

/// The median of the last few that are known.
double last_level(std::span<const float> levels);

/// A fall by at least `share`, beyond the noise, and for longer than any dip before it.
std::optional<LevelStep> lasting_fall(const Levels& levels, const Timeline& timeline, double share);

/// A rise to at least `least`, and to several times what there was before.
std::optional<LevelStep> lasting_rise(const Levels& levels, const Timeline& timeline, double least);

}  // namespace railfab
