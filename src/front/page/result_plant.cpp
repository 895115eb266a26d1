// The floor, its racks and the bill of materials.
#include "front/page/result_json.h"
#include "front/report/plant_lists.h"

namespace railfab {
namespace {

/// About 300 kB of elevations.
constexpr std::size_t kMostMountsOffline = 3000;

/// A router inside a server is not mounted by itself.
std::vector<DeviceId> mounted_devices(const PageModel& model) {
  std::vector<DeviceId> mounted;
  for (const DeviceId id : model.deployment.plant.mounts.ids()) {
    if (model.cluster().fabric.chassis(id) == id &&
        model.deployment.plant.mounts[id].rack != kNoId<RackId>) {
      mounted.push_back(id);
    }
  }
  return mounted;
}

Json mount_json(const PageModel& model, DeviceId id) {
  const Fabric& fabric = model.cluster().fabric;
  const Device& device = fabric.devices[id];
  const Mount& mount = model.deployment.plant.mounts[id];
  const auto arcs = fabric.arcs_from(id);
  const bool is_down = !arcs.empty() && std::ranges::none_of(arcs, [&](ArcId arc) {
    return model.options.conditions.is_up(link_of(arc));
  });
  return {{"name", device.name},
          {"role", device.role},
          {"fabric", fabric.is_host(id) ? Json() : Json(fabric.networks[device.network].name)},
          {"unit", mount.unit},
          {"height", mount.height},
          {"is_down", is_down}};
}

}  // namespace

std::string floor_part(const PageModel& model, const PageQuery& /*query*/, Progress& /*progress*/) {
  const Plant& plant = model.deployment.plant;
  IdVector<RackId, int> hosts(plant.racks.size());
  for (const DeviceId id : mounted_devices(model)) {
    hosts[plant.mounts[id].rack] += model.cluster().fabric.is_host(id) ? 1 : 0;
  }
  // Racks are many, so each is an array.
  Json racks = Json::array();
  for (const RackId id : plant.racks.ids()) {
    const Rack& rack = plant.racks[id];
    racks.push_back({rack.name, rack.hall, rack.row, json_number(rack.x.count),
                     json_number(rack.y.count), json_number(rack.power.kilowatts()), rack.units,
                     hosts[id]});
  }
  const SiteSpec& site = model.cluster().spec.site;
  return compact_json({{"rack_pitch_m", json_number(site.rack_pitch.count)},
                       {"row_pitch_m", json_number(site.row_pitch.count)},
                       {"racks", racks}});
}

std::string rack_row_part(const PageModel& model, const PageQuery& query, Progress& /*progress*/) {
  const Plant& plant = model.deployment.plant;
  const std::size_t row = count_in_query(query, "row");
  std::map<RackId, Json> racks;
  for (const RackId id : plant.racks.ids()) {
    if (const Rack& rack = plant.racks[id]; std::cmp_equal(rack.row, row)) {
      racks[id] = {{"name", rack.name},
                   {"height", rack.height},
                   {"units", rack.units},
                   {"kw", json_number(rack.power.kilowatts())},
                   {"devices", Json::array()}};
    }
  }
  for (const DeviceId id : mounted_devices(model)) {
    if (const auto rack = racks.find(plant.mounts[id].rack); rack != racks.end()) {
      rack->second["devices"].push_back(mount_json(model, id));
    }
  }
  Json list = Json::array();
  for (auto& [id, rack] : racks) {
    list.push_back(std::move(rack));
  }
  return compact_json(list);
}

std::vector<PageQuery> offline_rack_rows(const PageModel& model) {
  const Plant& plant = model.deployment.plant;
  const auto is_in_pod = devices_of_first_pod(model.cluster().fabric);
  const auto mounted = mounted_devices(model);
  std::map<int, std::size_t> mounts_in_row;
  for (const DeviceId id : mounted) {
    if (mounted.size() <= kMostMountsOffline || is_in_pod[id] != 0) {
      ++mounts_in_row[plant.racks[plant.mounts[id].rack].row];
    }
  }
  std::vector<PageQuery> queries;
  std::size_t held = 0;
  for (const auto& [row, mounts] : mounts_in_row) {
    if (held < kMostMountsOffline) {
      queries.push_back({{"row", std::to_string(row)}});
      held += mounts;
    }
  }
  return queries;
}

std::string bom_part(const PageModel& model, const PageQuery& /*query*/, Progress& /*progress*/) {
  Json parts = Json::array();
  for (const Part& part : model.deployment.plant.parts) {
    const Watts total = part.power * static_cast<double>(part.quantity);
    parts.push_back({{"kind", row_of(kPartKinds, part.kind).name},
                     {"part", part.name},
                     {"description", part.description},
                     {"quantity", part.quantity},
                     {"spares", part.spares},
                     {"total_power_w", json_number(total.count)},
                     {"unit_cost_usd", part.price.count},
                     {"total_cost_usd", part.cost().count},
                     {"is_placeholder", part.basis != PriceBasis::user}});
  }
  return compact_json(parts);
}

}  // namespace railfab
