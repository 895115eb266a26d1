// The hops of one route. trace.cpp decides which routes there are.
#pragma once
#include "analysis/study/trace.h"
#include "model/physical/plant.h"

namespace railfab {

struct TraceEnd {
  DeviceId host{};
  /// kNoId on a node.
  GpuId gpu = kNoId<GpuId>;
  std::string name;

  bool is_gpu() const { return gpu != kNoId<GpuId>; }
};

struct RouteTracer {
  const Cluster& cluster;
  const Conditions& conditions;
  const TraceEnd& from;
  const TraceEnd& to;
  std::uint64_t seed = 1;
  std::optional<Located<LoadBalancing>> load_balancing;
  SteeringFlags steering;

  TracedRoute over_scale_up() const;
  /// `pxn` counts only between GPUs on the backend.
  TracedRoute over_network(const Plant& plant, NetworkId network, bool pxn) const;
  /// The same for many routes, which share a `forwarding` made under `conditions`.
  TracedRoute over_network(const Plant& plant, const Forwarding& forwarding, bool pxn) const;
};

/// How many equal choices the switch has that sends a packet for `leaf` by `arc`; 0 on a detour.
int equal_next_hops(const Forwarding& forwarding, ArcId arc, DeviceId leaf);

}  // namespace railfab
