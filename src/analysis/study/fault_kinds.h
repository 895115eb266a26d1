// Everything in a cluster that can fail, kind by kind. --fail picks from these by name, and
// `failures` goes through them all.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/study/cluster.h"
#include "model/fabric/conditions.h"
#include "model/physical/plant.h"

namespace railfab {

/// What goes down with one thing.
struct Fault {
  /// Each with all of its links, and a server with its GPUs.
  std::vector<DeviceId> devices;
  std::vector<LinkId> links;
  std::vector<GpuId> gpus;

  void apply(const Fabric& fabric, Conditions& conditions) const;
  /// `links` and those of `devices`. A link may come twice.
  std::vector<LinkId> all_links(const Fabric& fabric) const;
};

/// The instances of one kind, made on demand: there may be millions.
struct FaultKind {
  /// The failure rate that applies; empty for hosts without GPUs.
  std::optional<Component> component;
  std::size_t count = 0;
  /// As --fail takes it.
  std::function<std::string(std::size_t index)> name_of;
  std::function<Fault(std::size_t index)> fault_of;
};

class FaultKinds {
 public:
  explicit FaultKinds(const Cluster& cluster) : cluster_(cluster) {}

  /// Every component, then the cluster's other roles. A kind may have no instances.
  std::vector<std::string> names() const;
  /// The result refers to this object.
  FaultKind kind(std::string_view name);

  /// The racks that have no feed but these.
  Fault power_loss(const std::vector<FeedId>& feeds);
  /// Planned on first use.
  const Plant& plant();

 private:
  FaultKind transceivers();
  FaultKind racks();
  FaultKind feeds();

  const Cluster& cluster_;
  std::optional<Plant> plant_;
  IdVector<RackId, std::vector<DeviceId>> devices_in_rack_;
};

}  // namespace railfab
