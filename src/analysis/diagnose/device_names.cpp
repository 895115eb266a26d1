#include "analysis/diagnose/device_names.h"

#include "core/short_names.h"
#include "model/fabric/naming.h"

namespace railfab {

DeviceNames::DeviceNames(const Fabric& fabric) {
  for (const DeviceId id : fabric.devices.ids()) {
    ids_.emplace(to_lower(plain_name(fabric.devices[id].name)), id);
  }
}

DeviceId DeviceNames::find(std::string_view name) const {
  auto found = ids_.find(to_lower(name.empty() ? "" : plain_name(name)));
  if (found == ids_.end()) {
    found = ids_.find(to_lower(without_domain(name)));
  }
  return found == ids_.end() ? kNoId<DeviceId> : found->second;
}

}  // namespace railfab
