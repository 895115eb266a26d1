#include "front/report/plant_lists.h"

#include <fmt/format.h>

#include "core/csv_writer.h"
#include "model/fabric/naming.h"
#include "model/physical/cable_name.h"

namespace railfab {
namespace {

// Enough for ordinary names, so that the largest lists are not copied as they grow.
constexpr std::size_t kBytesInACableRow = 256;

/// Writes the rows, with every cell that repeats made once.
class CableListWriter {
 public:
  CableListWriter(const Spec& spec, const Fabric& fabric, const Plant& plant)
      : fabric_(fabric), plant_(plant) {
    for (const DeviceId id : fabric.devices.ids()) {
      const Mount& mount = plant.mounts[id];
      places_.add(csv_cells({as_text(fabric.devices[fabric.chassis(id)].name),
                             plant.racks[mount.rack].name, std::to_string(mount.unit)}));
    }
    for (const Part& part : plant.parts) {
      part_names_.add(csv_cells({as_text(part.name)}));
    }
    media_.reserve(spec.supplies.media.size());
    for (const Medium& medium : spec.supplies.media) {
      media_.push_back(csv_cells({as_text(medium.name)}));
    }
  }

  void append(std::string& csv, LinkId id) {
    const Link& link = fabric_.links[id];
    const Cable& cable = plant_.cables[plant_.cable_of[id]];
    const std::string a_port = port_name(fabric_, upward(id));
    const std::string b_port = port_name(fabric_, downward(id));
    append_csv_cell(
        csv, joined({chassis_name(link.a), ":", a_port, "--", chassis_name(link.b), ":", b_port}));
    append_csv_cell(csv, fabric_.networks[fabric_.network_of(id)].name);
    csv += places_[link.a.device];
    append_csv_cell(csv, as_text(a_port));
    csv += places_[link.b.device];
    append_csv_cell(csv, as_text(b_port));
    append_number(csv, link.speed.gbps());
    csv += media_[cable.medium];
    append_number(csv, cable.length.count);
    append_csv_cell(csv, cable_name(fabric_, plant_, cable));
    csv += part_names_[cable.part];
    for (const ArcId arc : {upward(id), downward(id)}) {
      const PartId module = plant_.cages[plant_.cage_of[arc]].module;
      csv += module == kNoId<PartId> ? std::string_view(",") : part_names_[module];
    }
    csv += cable.is_shuffled ? "shuffle-box\n" : "\n";
  }

 private:
  const std::string& chassis_name(const Endpoint& end) const {
    return fabric_.devices[fabric_.chassis(end.device)].name;
  }

  std::string_view joined(std::initializer_list<std::string_view> pieces) {
    scratch_.clear();
    for (const std::string_view piece : pieces) {
      scratch_ += piece;
    }
    return scratch_;
  }

  static void append_number(std::string& csv, double number) {
    // Nearly all are whole, and those are far quicker to print.
    const auto whole = static_cast<std::int64_t>(number);
    csv += static_cast<double>(whole) == number ? fmt::format_int(whole).str()
                                                : fmt::format("{:.10g}", number);
    csv += ',';
  }

  const Fabric& fabric_;
  const Plant& plant_;
  IdVector<DeviceId, std::string> places_;
  IdVector<PartId, std::string> part_names_;
  std::vector<std::string> media_;
  std::string scratch_;
};

}  // namespace

std::string cables_csv(const Spec& spec, const Fabric& fabric, const Plant& plant) {
  std::string csv =
      "label,fabric,a_device,a_rack,a_unit,a_port,b_device,b_rack,b_unit,b_port,speed_gbps,medium,"
      "length_m,cable,part,a_module,b_module,via\n";
  csv.reserve(kBytesInACableRow * (fabric.links.size() + 1));
  CableListWriter writer(spec, fabric, plant);
  for (const LinkId link : fabric.links.ids()) {
    if (!fabric.is_internal(link)) {
      writer.append(csv, link);
    }
  }
  mark_as_utf8(csv);
  return csv;
}

std::string bom_csv(const Plant& plant) {
  std::string csv =
      "kind,part,description,quantity,spares,unit_power_w,total_power_w,unit_cost_usd,total_cost_"
      "usd,"
      "price_basis\n";
  for (const Part& part : plant.parts) {
    const Watts total = part.power * static_cast<double>(part.quantity);
    append_csv_row(
        csv, {row_of(kPartKinds, part.kind).name, as_text(part.name), part.description,
              std::to_string(part.quantity), std::to_string(part.spares),
              fmt::format("{:.10g}", part.power.count), fmt::format("{:.10g}", total.count),
              fmt::format("{:.2f}", part.price.count), fmt::format("{:.2f}", part.cost().count),
              part.basis == PriceBasis::user ? "user" : "placeholder"});
  }
  mark_as_utf8(csv);
  return csv;
}

}  // namespace railfab
