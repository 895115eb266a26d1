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
constexpr int kMostRunsAtOnce = 4;
/// Three pages, at the six connections that a browser opens to one server.
constexpr std::size_t kMostConnections = 18;
/// The current design, the one before it and two pinned ones.
constexpr std::size_t kKeptDesigns = 4;

/// How soon waiting work notices that it is cancelled.
constexpr std::chrono::milliseconds kServePulse{50};

}  // namespace railfab
