// From the time that the bytes take to the time that nccl-tests prints.
#pragma once
#include <array>
#include <optional>

#include "core/spelling.h"
#include "core/units.h"

namespace railfab {

enum class Protocol { ll, ll128, simple };
constexpr auto kProtocols = std::to_array<Named<Protocol>>(
    {{"ll", Protocol::ll}, {"ll128", Protocol::ll128}, {"simple", Protocol::simple}});

/// The hops that one piece of data makes, one after another.
struct Pipeline {
  std::int64_t local_hops = 0;
  std::int64_t network_hops = 0;
  /// Pieces of a chunk in flight at once; while one waits on a hop, the others fill the link.
  int slices = 1;
  bool has_ll128 = true;
  int nodes = 1;
  /// What the distance between zones and sites adds to those hops.
  Seconds propagation{};
  /// Of the longest connection. A rank sends at most `window` in each round trip.
  Seconds round_trip{};
  Bytes window{1};
};

struct Timing {
  Protocol protocol{};
  Seconds time{};
  /// Payload as a share of what the protocol sends.
  double efficiency = 1;
  enum class Cause { bandwidth, latency, distance } cause{};
};

/// `transfer` is the time that the engine gives `bus_bytes`, which each rank sends. Without a
/// protocol, takes the fastest.
Timing time_with_protocol(const Pipeline& pipeline, Seconds transfer, double bus_bytes,
                          std::optional<Protocol> protocol);

}  // namespace railfab
