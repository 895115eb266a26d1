// docs/serve.md states these.
#pragma once
#include <chrono>

#include "core/units.h"

namespace railfab {

constexpr Bytes kLargestRequest{64 << 20};
/// Twice the largest cluster that the benchmarks design. A larger starting spec raises both.
constexpr std::int64_t kMostServedGpus = 262'144;
/// That many GPUs with a NIC each, in eight planes.
constexpr std::int64_t kMostServedHostLinks = 8 * kMostServedGpus;
constexpr std::size_t kMostServedFaults = 1000;
constexpr std::chrono::minutes kLongestAnswer{5};
/// A browser opens six connections to one server, so one page's quick questions never wait here.
constexpr int kMostRunsAtOnce = 6;
constexpr std::size_t kMostConnections = std::size_t{3} * kMostRunsAtOnce;
/// The current design, the one before it and two pinned ones.
constexpr std::size_t kKeptDesigns = 4;

/// How soon waiting work notices that it is cancelled.
constexpr std::chrono::milliseconds kServePulse{50};

}  // namespace railfab
