// Moments on the calendar, as Prometheus and Slurm write them.
#pragma once
#include <optional>
#include <string_view>

#include "core/error.h"
#include "core/units.h"

namespace railfab {

using Instant = std::chrono::sys_time<Seconds>;

/// `2026-03-03T14:00:00Z`, `2026-03-03 14:00+01:00`, `2026-03-03`, or Unix time in seconds or
/// milliseconds. A time without a zone is in that of `TZ`.
std::optional<Instant> instant_in(std::string_view text);

/// The same, or `now` or `now-2d`.
Instant parse_instant(const Text& text, std::string_view what, Instant now);

/// RFC 3339, in UTC and whole seconds.
std::string to_text(Instant instant);

}  // namespace railfab
