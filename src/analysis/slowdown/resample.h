// From a series's samples to a value for each cell.
#pragma once
#include <span>

#include "analysis/evidence/prometheus_reply.h"
#include "analysis/slowdown/timeline.h"

namespace railfab {

/// The shortest time from one to the next; 0 if there is only one.
Seconds sample_spacing(std::span<const TimedValue> samples);

/// A counter's increase a second. It is unknown across a reset, and even across a gap.
Levels counter_rates(std::span<const TimedValue> replied, const Timeline& timeline);

/// A gauge's last value in each cell. It holds until the next sample, unless that is overdue.
Levels gauge_levels(std::span<const TimedValue> samples, const Timeline& timeline);

}  // namespace railfab
