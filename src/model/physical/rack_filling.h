#pragma once
#include "model/physical/rack_limits.h"

namespace railfab {

struct FilledRack {
  /// Hosts go in from the bottom and switches from the top, each in this order.
  std::vector<DeviceId> devices;
  RackLoad load;
};

/// At most `site.racks_per_row` racks, in order.
struct FilledRow {
  int hall = 0;
  std::vector<FilledRack> racks;
};

/// Puts every chassis in a rack, and the racks in rows.
std::vector<FilledRow> fill_racks(const Spec& spec, const Fabric& fabric,
                                  const IdVector<DeviceId, RackLoad>& loads);

}  // namespace railfab
