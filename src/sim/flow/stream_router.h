#pragma once
#include <unordered_map>

#include "plan/routing/spray.h"
#include "sim/flow/resources.h"

namespace railfab {

/// Turns a schedule's streams, taken in order, into demands on resources.
class StreamRouter {
 public:
  StreamRouter(const Scenario& scenario, const ResourceMap& resources);

  /// Valid until the next call.
  std::span<const Demand> route(const Stream& stream);
  /// Of the slowest path of the stream last routed, if the scenario times each stream.
  Duration latency() const { return latency_; }

 private:
  void route(const Connection& connection);
  void follow(std::span<const ArcId> path, float weight);
  void spray(DeviceId from, DeviceId to, float weight);
  Duration delay_at(DeviceId switch_id) const;

  const Scenario& scenario_;
  const Fabric& fabric_;
  const Network& network_;
  const ResourceMap& resources_;
  std::vector<Demand> demands_;
  Path path_;
  std::size_t next_connection_ = 0;
  Duration latency_{};
  Duration path_latency_{};
  struct Spread {
    std::vector<BundleShare> shares;
    Duration mean_latency;
  };
  /// By pair of leaves; emptied when it grows large.
  std::unordered_map<std::uint64_t, Spread> spreads_;
};

}  // namespace railfab
