#pragma once
#include <map>
#include <string>

#include "model/physical/plant.h"
#include "model/topology/topology.h"
#include "support/clusters.h"

namespace railfab {

/// A spec with its fabric and plant.
struct Planned {
  explicit Planned(Spec wanted)
      : spec(std::move(wanted)),
        fabric(build_fabric(spec, warnings)),
        plant(plan_plant(spec, fabric, warnings)) {}
  Planned(std::string_view servers, std::string_view backend, std::string_view rest = "")
      : Planned(spec_of(servers, backend, rest)) {}

  /// `rack:unit`
  std::string place_of(std::string_view name) const {
    const auto device = std::ranges::find(fabric.devices, name, &Device::name);
    const Mount& mount = plant.mounts[id_at<DeviceId>(device - fabric.devices.begin())];
    return fmt::format("{}:{}", plant.racks[mount.rack].name, mount.unit);
  }

  std::map<std::string, std::int64_t> quantities(PartKind kind) const {
    std::map<std::string, std::int64_t> found;
    for (const Part& part : plant.parts) {
      if (part.kind == kind) {
        found[part.name] = part.quantity;
      }
    }
    return found;
  }

  bool warns_of(std::string_view code) const {
    return std::ranges::find(warnings, code, &Diagnostic::code) != warnings.end();
  }

  Warnings warnings;
  Spec spec;
  Fabric fabric;
  Plant plant;
};

}  // namespace railfab
