#pragma once
#include "sim/flow/sharing_problem.h"
#include "sim/scenario.h"

namespace railfab {

/// Numbers everything that has a capacity: each arc, each bundle, and each GPU's scale-up port in
/// both directions.
class ResourceMap {
 public:
  explicit ResourceMap(const Forwarding& forwarding);

  static ResourceId of(ArcId arc) { return ResourceId{index_of(arc)}; }
  ResourceId of(BundleId bundle) const { return ResourceId{first_bundle_ + index_of(bundle)}; }
  ResourceId sending(GpuId gpu) const { return ResourceId{first_gpu_ + 2 * index_of(gpu)}; }
  ResourceId receiving(GpuId gpu) const { return ResourceId{index_of(sending(gpu)) + 1}; }

  /// In bytes a second.
  IdVector<ResourceId, double> capacities() const;
  Bottleneck describe(ResourceId resource) const;

 private:
  const Forwarding& forwarding_;
  std::uint32_t first_bundle_;
  std::uint32_t first_gpu_;
};

}  // namespace railfab
