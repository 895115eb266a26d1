#include "front/report/plant_report.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "front/report/table.h"

namespace railfab {
namespace {

struct FloorUse {
  int racks = 0;
  int rows = 0;
  int halls = 0;
  Watts fullest_rack;
};

FloorUse floor_use(const Plant& plant) {
  FloorUse use;
  std::set<int> rows;
  std::set<int> halls;
  for (const Rack& rack : plant.racks) {
    if (rack.units > 0) {
      ++use.racks;
      rows.insert(rack.row);
      halls.insert(rack.hall);
      use.fullest_rack = std::max(use.fullest_rack, rack.power);
    }
  }
  use.rows = static_cast<int>(rows.size());
  use.halls = static_cast<int>(halls.size());
  return use;
}

struct MediumUse {
  std::string_view name;
  std::int64_t cables = 0;
  std::int64_t links = 0;
  Metres longest;
};

std::vector<MediumUse> media_use(const Spec& spec, const Plant& plant) {
  std::vector<MediumUse> uses;
  uses.reserve(spec.supplies.media.size());
  for (const Medium& medium : spec.supplies.media) {
    uses.push_back({medium.name});
  }
  for (const CableId id : plant.cables.ids()) {
    MediumUse& use = uses[plant.cables[id].medium];
    ++use.cables;
    use.links += std::ssize(plant.cable_links[id]);
    use.longest = std::max(use.longest, plant.cables[id].length);
  }
  std::erase_if(uses, [](const MediumUse& use) { return use.cables == 0; });
  return uses;
}

std::int64_t quantity_of(const Plant& plant, PartKind kind) {
  std::int64_t quantity = 0;
  for (const Part& part : plant.parts) {
    quantity += part.kind == kind ? part.quantity : 0;
  }
  return quantity;
}

Json cents_json(Dollars amount) { return json_number(std::round(amount.count * 100) / 100); }

double delay_in_us(Metres length) { return Microseconds{propagation_delay(length)}.count(); }

bool has_placeholder_electricity(const SiteSpec& site) {
  return site.electricity_per_kwh.basis == PriceBasis::placeholder;
}

Json long_hauls_json(const Fabric& fabric, const Plant& plant) {
  Json hauls = Json::array();
  for (const LongHaul& haul : plant.long_hauls) {
    hauls.push_back({{"fabric", fabric.networks[haul.network].name},
                     {"tier", haul.tier},
                     {"length_m", json_number(haul.length.count)},
                     {"latency_us", json_number(delay_in_us(haul.length))},
                     {"port_headroom_bytes", haul.port_headroom.count},
                     {"switch_headroom_bytes", haul.switch_headroom.count},
                     {"buffer_bytes", haul.buffer.count}});
  }
  return hauls;
}

Json bundles_json(const Spec& spec, const Fabric& fabric) {
  Json bundles;
  for (const NetworkId id : fabric.networks.ids()) {
    const NetworkSpec& network = spec.network_at(index_of(id));
    bundles[network.name] = {
        {"preset", if_told(network.preset)},
        {"nic", if_told(network.nic.model)},
        {"load_balancing", row_of(kLoadBalancers, network.load_balancing.value).name},
        {"in_network_reduction", network.has_in_network_reduction ? "sharp" : "none"}};
  }
  return bundles;
}

std::string bundles_text(const Spec& spec, const Fabric& fabric) {
  std::string text;
  for (const NetworkId id : fabric.networks.ids()) {
    const NetworkSpec& network = spec.network_at(index_of(id));
    if (!network.preset.empty()) {
      text += fmt::format(
          "The {} starts from the {} preset, and has {} NICs and {} load balancing.\n",
          network.name, network.preset, network.nic.model.empty() ? "generic" : network.nic.model,
          row_of(kLoadBalancers, network.load_balancing.value).name);
    }
    if (network.has_in_network_reduction) {
      text += fmt::format("The {} has SHARP, which predictions leave out.\n", network.name);
    }
  }
  return text;
}

std::string floor_text(const Plant& plant) {
  const FloorUse use = floor_use(plant);
  const auto reserved = std::ssize(plant.racks) - use.racks;
  return fmt::format(
      "\nplant: {} in {}{}{}, drawing up to {:.1f} kW a rack\n", counted(use.racks, "rack"),
      counted(use.rows, "row"), use.halls > 1 ? " of " + counted(use.halls, "hall") : "",
      reserved > 0 ? fmt::format(" ({} more at max_count)", with_commas(reserved)) : "",
      use.fullest_rack.kilowatts());
}

std::string cabling_text(const Spec& spec, const Fabric& fabric, const Plant& plant) {
  std::vector<Row> rows{{"medium", "cables", "links", "longest"}};
  for (const MediumUse& use : media_use(spec, plant)) {
    rows.push_back({std::string(use.name), with_commas(use.cables), with_commas(use.links),
                    fmt::format("{:.10g} m", use.longest.count)});
  }
  const std::int64_t boxes = quantity_of(plant, PartKind::shuffle_box);
  std::string text =
      rows.size() == 1
          ? ""
          : format_table("lrrr", rows) +
                fmt::format("{} in {}{}.\n",
                            counted(quantity_of(plant, PartKind::transceiver), "module"),
                            counted(std::ssize(plant.cages), "cage"),
                            boxes > 0 ? "; shuffle boxes: " + with_commas(boxes) : "");
  for (const LongHaul& haul : plant.long_hauls) {
    text += fmt::format(
        "Links below the {} are {:.10g} m long: {:.4g} us one way, and at least {} KiB of headroom "
        "a port.\n",
        fabric.networks[haul.network].tiers[haul.tier - 1].role, haul.length.count,
        delay_in_us(haul.length),
        with_commas(divide_up<std::int64_t>(haul.port_headroom.count, 1024)));
  }
  return text;
}

std::string cost_text(const SiteSpec& site, const Fabric& fabric, const PlantTotals& totals) {
  const double per_gpu = 1.0 / fabric.gpu_count();
  std::string text = fmt::format(
      "The network costs {} and draws {:.1f} kW: {} and {:.1f} W a GPU.\n"
      "Over {} it costs {}, with {} of electricity and {} of support.\n",
      whole_dollars(totals.network_cost), totals.network_power.kilowatts(),
      whole_dollars(totals.network_cost * per_gpu), totals.network_power.count * per_gpu,
      counted(site.years, "year"), whole_dollars(totals.network_cost_of_ownership()),
      whole_dollars(totals.electricity), whole_dollars(totals.support));
  if (totals.has_placeholder_prices) {
    text += "These costs rest on placeholder prices; give yours in catalog.prices.\n";
  } else if (has_placeholder_electricity(site)) {
    text += "Electricity has a placeholder price; give yours in site.electricity_per_kwh.\n";
  }
  return text;
}

}  // namespace

Json plant_json(const Spec& spec, const Fabric& fabric, const Plant& plant) {
  const PlantTotals& totals = plant.totals;
  const double per_gpu = 1.0 / fabric.gpu_count();
  const FloorUse use = floor_use(plant);
  Json media = Json::array();
  for (const MediumUse& medium : media_use(spec, plant)) {
    media.push_back({{"medium", medium.name},
                     {"cables", medium.cables},
                     {"links", medium.links},
                     {"longest_m", json_number(medium.longest.count)}});
  }
  return {
      {"racks", use.racks},
      {"racks_at_max_count", plant.racks.size()},
      {"rows", use.rows},
      {"halls", use.halls},
      {"fullest_rack_kw", json_number(use.fullest_rack.kilowatts())},
      {"cages", plant.cages.size()},
      {"transceivers", quantity_of(plant, PartKind::transceiver)},
      {"cables", plant.cables.size()},
      {"shuffle_boxes", quantity_of(plant, PartKind::shuffle_box)},
      {"media", media},
      {"long_links", long_hauls_json(fabric, plant)},
      {"fabrics", bundles_json(spec, fabric)},
      {"network",
       {{"cost_usd", cents_json(totals.network_cost)},
        {"power_w", json_number(totals.network_power.count)},
        {"cost_per_gpu_usd", cents_json(totals.network_cost * per_gpu)},
        {"power_per_gpu_w", json_number(totals.network_power.count * per_gpu)},
        {"placeholder_prices", totals.has_placeholder_prices}}},
      {"ownership",
       {{"years", spec.site.years},
        {"electricity_usd", cents_json(totals.electricity)},
        {"support_usd", cents_json(totals.support)},
        {"cost_usd", cents_json(totals.network_cost_of_ownership())},
        {"cost_per_gpu_usd", cents_json(totals.network_cost_of_ownership() * per_gpu)},
        {"placeholder_prices",
         totals.has_placeholder_prices || has_placeholder_electricity(spec.site)}}},
      {"servers",
       {{"cost_usd", cents_json(totals.server_cost)},
        {"power_w", json_number(totals.server_power.count)},
        {"placeholder_prices", totals.has_placeholder_server_prices}}},
  };
}

std::string plant_text(const Spec& spec, const Fabric& fabric, const Plant& plant) {
  return floor_text(plant) + cabling_text(spec, fabric, plant) + bundles_text(spec, fabric) +
         cost_text(spec.site, fabric, plant.totals);
}

std::string whole_dollars(Dollars amount) { return "$" + with_commas(std::llround(amount.count)); }

}  // namespace railfab
