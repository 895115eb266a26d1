#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

/// Which devices of two fabrics are the same box. kNoId where the other fabric lacks it.
struct DeviceMatch {
  IdVector<DeviceId, DeviceId> new_of_old;
  IdVector<DeviceId, DeviceId> old_of_new;
};

/// By name; then by name without its padding, so that leaf08 is leaf008; and for the servers that
/// are left, by rank. A switch of another model is another box.
DeviceMatch match_devices(const Fabric& before, const Fabric& after);

/// The network of that name, or kNoId.
NetworkId network_named(const Fabric& fabric, std::string_view name);

}  // namespace railfab
