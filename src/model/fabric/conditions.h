#pragma once
#include <map>
#include <set>

#include "model/fabric/fabric.h"

namespace railfab {

/// What is down or slow. The default is a healthy fabric.
class Conditions {
 public:
  void fail(LinkId link) { slow(link, 0); }
  /// With all of its links, and for a server all of its GPUs.
  void fail(const Fabric& fabric, DeviceId device);
  void fail(GpuId gpu) { failed_gpus_.insert(gpu); }
  /// Of two shares for one link, the lower holds.
  void slow(LinkId link, double share);

  bool is_healthy() const { return shares_.empty() && failed_gpus_.empty(); }
  /// 0 for a link that is down.
  BitRate rate(const Fabric& fabric, LinkId link) const;
  bool is_up(LinkId link) const;
  bool is_up(GpuId gpu) const { return !failed_gpus_.contains(gpu); }

 private:
  std::map<LinkId, double> shares_;
  std::set<GpuId> failed_gpus_;
};

}  // namespace railfab
