// What counts as a fault in a cluster in service, for the alerts and for `diagnose` alike.
#pragma once
#include <array>

#include "plan/qos/pausing.h"

namespace railfab {

/// IEEE 802.3 Annex 31B: up to 65,535 quanta of 512 bit times.
constexpr int kMostBytesInPause = 65'535 * 64;
/// What InfiniBand and IEEE 802.3 allow a link at worst.
constexpr double kWorstBitErrorRatio = 1e-12;
/// Of its planned speed. The next lower rate is at least a fifth less.
constexpr double kSlowLinkShare = 0.9;
/// Those that a program causes. NVIDIA's device plugin leaves a GPU in service after them.
constexpr auto kApplicationXids = std::to_array({13, 31, 43, 45, 68, 109});

}  // namespace railfab
