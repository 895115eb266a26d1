#include "model/physical/plant.h"

#include "model/physical/bill.h"
#include "model/physical/cabling.h"
#include "model/physical/floor_plan.h"
#include "model/physical/growth.h"
#include "model/physical/long_hauls.h"
#include "model/physical/rack_limits.h"

namespace railfab {
namespace {

Plant place_and_cable(const Spec& spec, const Fabric& fabric, PartShelf& shelf,
                      Warnings& warnings) {
  Plant plant;
  lay_out_floor(spec, fabric, plant);
  const CageDetails cages = find_cages(spec, fabric, plant, warnings);
  choose_cables(spec, fabric, cages, measure_links(spec, fabric, plant), shelf, plant);
  return plant;
}

void add_up_racks(const Spec& spec, const Fabric& fabric, Plant& plant) {
  const auto loads = rack_loads(spec, fabric);
  for (const DeviceId device : fabric.devices.ids()) {
    Rack& rack = plant.racks[plant.mounts[device].rack];
    rack.units += loads[device].units;
    rack.power += loads[device].power;
  }
}

}  // namespace

Plant plan_plant(const Spec& spec, const Fabric& fabric, Warnings& warnings) {
  warnings.insert(warnings.end(), spec.supplies.warnings.begin(), spec.supplies.warnings.end());
  PartShelf shelf(spec.supplies);
  const std::optional<Fabric> full_grown = full_grown_fabric(spec);
  Plant plant = place_and_cable(spec, full_grown ? *full_grown : fabric, shelf, warnings);
  if (full_grown) {
    plant = installed_part(std::move(plant), *full_grown, fabric);
  }
  add_up_racks(spec, fabric, plant);
  draw_up_bill(spec, fabric, shelf, plant, warnings);
  plant.long_hauls = find_long_hauls(spec, fabric, plant, warnings);
  return plant;
}

}  // namespace railfab
