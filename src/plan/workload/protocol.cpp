#include "plan/workload/protocol.h"

#include <algorithm>

namespace railfab {
namespace {

// NCCL 2.30's own figures for rings on Hopper, from src/graph/tuning.cc.
struct ProtocolCosts {
  Protocol value;
  Microseconds launch;
  Microseconds local_hop;
  /// A local hop's floor once the proxy thread also serves a network.
  Microseconds proxy_overhead;
  Microseconds network_hop;
  /// Payload as a share of what is sent; the rest is flags.
  double efficiency;
};

constexpr auto kCosts = std::to_array<ProtocolCosts>({
    {Protocol::ll, Microseconds{6.6}, Microseconds{0.6}, Microseconds{1}, Microseconds{2.7}, 0.5},
    {Protocol::ll128, Microseconds{14}, Microseconds{1.9}, Microseconds{1}, Microseconds{4}, 0.92},
    {Protocol::simple, Microseconds{8.4}, Microseconds{3.4}, Microseconds{3}, Microseconds{14}, 1},
});

// LL's ceiling in bytes a second on one, two and more nodes (the same file, llMaxBws).
constexpr std::array kMostLlBandwidth{141e9, 39e9, 20.4e9};

Timing time_with(const ProtocolCosts& costs, const Pipeline& pipeline, Seconds transfer,
                 double bus_bytes) {
  transfer /= costs.efficiency;
  if (costs.value == Protocol::ll) {
    const double most = kMostLlBandwidth[std::min(pipeline.nodes, 3) - 1];
    transfer = std::max(transfer, Seconds{bus_bytes / most});
  }
  const Seconds waiting = pipeline.round_trip * bus_bytes / costs.efficiency /
                          static_cast<double>(pipeline.window.count);
  const auto bound_by = waiting > transfer ? Timing::Cause::distance : Timing::Cause::bandwidth;
  transfer = std::max(transfer, waiting);
  const auto local_hop =
      pipeline.nodes > 1 ? std::max(costs.local_hop, costs.proxy_overhead) : costs.local_hop;
  const Seconds hops = pipeline.propagation + local_hop * static_cast<double>(pipeline.local_hops) +
                       costs.network_hop * static_cast<double>(pipeline.network_hops);
  // Either the links stay full, or one slice's way round sets the pace.
  const Seconds time = costs.launch + std::max(transfer, hops + transfer / pipeline.slices);
  const bool is_slow = time > 2 * transfer || (pipeline.slices > 1 && hops > transfer / 2);
  return {costs.value, time, costs.efficiency, is_slow ? Timing::Cause::latency : bound_by};
}

}  // namespace

Timing time_with_protocol(const Pipeline& pipeline, Seconds transfer, double bus_bytes,
                          std::optional<Protocol> protocol) {
  std::optional<Timing> best;
  for (const ProtocolCosts& costs : kCosts) {
    if (protocol ? costs.value == *protocol
                 : costs.value != Protocol::ll128 || pipeline.has_ll128) {
      const Timing timing = time_with(costs, pipeline, transfer, bus_bytes);
      best = best && best->time <= timing.time ? best : timing;
    }
  }
  return *best;
}

}  // namespace railfab
