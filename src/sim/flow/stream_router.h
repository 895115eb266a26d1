#pragma once
#include <unordered_map>

#include "plan/routing/path_picker.h"
#include "plan/routing/spray.h"
#include "sim/flow/resources.h"
#include "sim/framing.h"

namespace railfab {

/// A connection between two leaves.
struct LeafCrossing {
  QueuePair pair;
  /// Bytes on the wire for each of its stream's bytes.
  float weight = 0;
  double stream_bytes = 0;
};

/// Turns a schedule's streams, taken in order, into demands on resources. Each result is valid
/// until the next call.
class StreamRouter {
 public:
  StreamRouter(const Scenario& scenario, const ResourceMap& resources);

  /// With the stream that it is given, and the routes that it comes to know.
  static Bytes memory_for(const Scenario& scenario);

  std::span<const Demand> route(const Stream& stream);
  /// Of the slowest path of the stream last routed, if the scenario counts it.
  Duration latency() const { return latency_; }

  /// The same in two steps. First what every launch has in common, which leaves `crossings`;
  std::span<const Demand> route_ends(const Stream& stream);
  std::span<const LeafCrossing> crossings() const { return crossings_; }
  /// then the links between switches, for each crossing in order.
  std::span<const Demand> route_between_leaves(const LeafCrossing& crossing);

 private:
  struct Spread {
    std::vector<BundleShare> shares;
    Duration mean_latency;
  };

  void add_ends(const Connection& connection, double stream_bytes);
  /// These four return the delay after the first leaf.
  Duration cross(const LeafCrossing& crossing);
  Duration follow_plan(const LeafCrossing& crossing);
  Duration follow(std::span<const ArcId> path, float weight);
  Duration spray(DeviceId from, DeviceId to, float weight);
  /// `weight`, with the segment routing header that the path needs, if any.
  float weight_with_sids(const QueuePair& pair, std::span<const ArcId> path, float weight);
  DeviceId leaf_of(LinkId link) const { return fabric_.links[link].b.device; }
  Duration delay_at(DeviceId switch_id) const;

  const Scenario& scenario_;
  const Fabric& fabric_;
  const Network& network_;
  const ResourceMap& resources_;
  const LoadBalancer& balancer_;
  const bool counts_latency_;
  const Framing framing_;
  /// Wire bytes for each byte of a connection between leaves.
  const double crossing_at_hosts_;
  const double crossing_between_switches_;
  /// Only where a path may need more than one container.
  std::optional<SidPlan> sids_;
  std::vector<Ipv6> containers_;
  PathPicker picker_;
  Headroom headroom_;
  std::vector<Demand> demands_;
  std::vector<LeafCrossing> crossings_;
  Duration latency_{};
  /// By pair of leaves; emptied when it grows large.
  std::unordered_map<std::uint64_t, Spread> spreads_;
  /// The planned paths hold an empty one for each connection within a leaf.
  std::size_t next_planned_ = 0;
};

}  // namespace railfab
