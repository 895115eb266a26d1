#pragma once
#include "front/page/page.h"
#include "front/report/json.h"
#include "plan/config/plane_ranges.h"

namespace railfab {

/// A device's place, ports, addresses, next hops and config. It keeps what devices share.
class DeviceDescriber {
 public:
  explicit DeviceDescriber(const PageModel& model);

  Json describe(DeviceId id);

 private:
  const Forwarding& forwarding_of(NetworkId network);
  Json port_json(ArcId arc) const;
  Json ports_json(DeviceId id) const;
  /// Empty where railfab writes the device no config.
  std::vector<File> config_of(DeviceId id);
  /// The file that SONiC or Cumulus Linux starts from, where that is quick to make.
  std::optional<File> startup_file_of(DeviceId switch_id);

  const PageModel& model_;
  const Fabric& fabric_;
  const Plans plans_;
  std::optional<PlaneRanges> planes_;
  std::map<NetworkId, Forwarding> forwardings_;
  std::map<NetworkOs, std::vector<File>> system_files_;
};

}  // namespace railfab
