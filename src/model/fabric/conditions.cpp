#include "model/fabric/conditions.h"

#include <algorithm>
#include <cmath>

namespace railfab {

void Conditions::fail(const Fabric& fabric, DeviceId device) {
  for (const ArcId arc : fabric.arcs_from(device)) {
    fail(link_of(arc));
    if (fabric.is_internal(link_of(arc)) && fabric.is_host(device)) {
      fail(fabric, fabric.head(arc).device);
    }
  }
  if (fabric.server_ids().contains(device)) {
    for (const GpuId gpu : fabric.gpus_of(device)) {
      fail(gpu);
    }
  }
}

void Conditions::slow(LinkId link, double share) {
  double& known = shares_.try_emplace(link, share).first->second;
  known = std::min(known, share);
}

BitRate Conditions::rate(const Fabric& fabric, LinkId link) const {
  const BitRate full = fabric.links[link].speed;
  const auto share = shares_.find(link);
  return share == shares_.end()
             ? full
             : BitRate{std::llround(static_cast<double>(full.bits_per_second) * share->second)};
}

bool Conditions::is_up(LinkId link) const {
  const auto share = shares_.find(link);
  return share == shares_.end() || share->second > 0;
}

}  // namespace railfab
