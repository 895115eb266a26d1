#include "analysis/study/candidate_blast.h"

#include <algorithm>

namespace railfab {
namespace {

// The device that all of the arcs lead to, or kNoId.
class SoleDevice {
 public:
  void add(DeviceId device) {
    device_ = std::exchange(is_first_, false) || device == device_ ? device : kNoId<DeviceId>;
  }
  DeviceId get() const { return device_; }

 private:
  bool is_first_ = true;
  DeviceId device_ = kNoId<DeviceId>;
};

DeviceId sole_leaf_of(const Fabric& fabric, GpuId gpu) {
  SoleDevice leaf;
  for (const NicId nic : fabric.nics_of(gpu)) {
    for (const LinkId link : fabric.nics[nic].links) {
      leaf.add(fabric.links[link].b.device);
    }
  }
  return leaf.get();
}

DeviceId sole_switch_above(const Fabric& fabric, DeviceId device) {
  SoleDevice above;
  for (const ArcId arc : fabric.arcs_from(device)) {
    if (fabric.rises(arc)) {
      above.add(fabric.head(arc).device);
    }
  }
  return above.get();
}

}  // namespace

int blast_radius(const Fabric& fabric) {
  const Network& network = fabric.networks[kBackend];
  IdVector<DeviceId, DeviceId> depends_on(fabric.devices.size(), kNoId<DeviceId>);
  for (const DeviceId device : network.switches) {
    depends_on[device] = sole_switch_above(fabric, device);
  }
  // GPUs are lost in units: one at a time, or a domain at a time.
  const int unit =
      network.cross_rail == CrossRail::impossible ? fabric.servers.scale_up.gpus.value : 1;
  IdVector<DeviceId, int> lost(fabric.devices.size());
  IdVector<DeviceId, int> last_unit(fabric.devices.size(), -1);
  for (int rank = 0; rank < fabric.gpu_count(); ++rank) {
    for (DeviceId at = sole_leaf_of(fabric, id_at<GpuId>(rank)); at != kNoId<DeviceId>;
         at = depends_on[at]) {
      if (std::exchange(last_unit[at], rank / unit) != rank / unit) {
        lost[at] += std::min(unit, fabric.gpu_count() - rank / unit * unit);
      }
    }
  }
  return std::ranges::max(lost);
}

}  // namespace railfab
