#include "model/physical/bill.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace railfab {
namespace {

constexpr int kTrunksInAShuffleBox = 32;
constexpr double kHoursInAYear = 8766;

void order(PartShelf& shelf, PartKind kind, const Product& product, std::int64_t quantity) {
  shelf.parts[shelf.stock(kind, product)].quantity += quantity;
}

Product fitting(std::string name, std::string description, const Figures& figures) {
  return {std::move(name), std::move(description), 0, figures.power.value_or(Watts{}),
          *figures.price};
}

void order_chassis(const Spec& spec, const Fabric& fabric, PartShelf& shelf) {
  order(shelf, PartKind::server, server_product(spec), fabric.servers.count);
  for (const NetworkId id : fabric.networks.ids()) {
    const Network& network = fabric.networks[id];
    std::vector<int> switches(network.tiers.size());
    for (const DeviceId device : network.switches) {
      switches[fabric.devices[device].tier - 1] += fabric.chassis(device) == device ? 1 : 0;
    }
    for (int tier = 1; tier <= std::ssize(switches); ++tier) {
      order(shelf, PartKind::network_switch, switch_product(spec, network, tier),
            switches[tier - 1]);
    }
    for (const DeviceId node : network.nodes) {
      order(shelf, PartKind::server, node_product(spec, fabric.devices[node].role), 1);
    }
    std::int64_t nics = 0;
    for (const NicId nic : network.nics) {
      nics += fabric.is_internal(fabric.nics[nic].links.first) ? 0 : 1;
    }
    order(shelf, PartKind::nic, nic_product(spec, fabric, id), nics);
  }
}

void order_cables(const Spec& spec, const Fabric& fabric, const Plant& plant, PartShelf& shelf) {
  for (const Cage& cage : plant.cages) {
    if (cage.module != kNoId<PartId>) {
      ++shelf.parts[cage.module].quantity;
    }
  }
  IdVector<RackId, int> trunks(plant.racks.size());
  for (const CableId id : plant.cables.ids()) {
    ++shelf.parts[plant.cables[id].part].quantity;
    if (plant.cables[id].is_shuffled) {
      ++trunks[plant.mounts[fabric.links[plant.cable_links[id][0]].b.device].rack];
    }
  }
  std::int64_t boxes = 0;
  for (const int count : trunks) {
    boxes += divide_up(count, kTrunksInAShuffleBox);
  }
  order(shelf, PartKind::shuffle_box,
        fitting("shuffle-box",
                fmt::format("for {} trunks with its tails to the switches", kTrunksInAShuffleBox),
                spec.supplies.estimates.shuffle_box),
        boxes);
}

void order_racks(const Spec& spec, const Plant& plant, PartShelf& shelf) {
  std::map<int, int> by_height;
  for (const Rack& rack : plant.racks) {
    by_height[rack.height] += rack.units > 0 ? 1 : 0;
  }
  for (const auto& [height, count] : by_height) {
    order(shelf, PartKind::rack,
          fitting(fmt::format("rack-{}u", height), fmt::format("rack of {} units", height),
                  spec.supplies.estimates.rack),
          count);
  }
}

void keep_ordered_parts(const PartShelf& shelf, Plant& plant) {
  std::vector<PartId> ordered;
  for (const PartId id : shelf.parts.ids()) {
    if (shelf.parts[id].quantity > 0) {
      ordered.push_back(id);
    }
  }
  // A point sorts before letters, which would put "2.5m" before "2m".
  const auto key = [](const Part& part) { return replace_all(part.name, ".", "~"); };
  std::ranges::sort(ordered, [&](PartId first, PartId second) {
    const Part& a = shelf.parts[first];
    const Part& b = shelf.parts[second];
    return a.kind != b.kind ? a.kind < b.kind : naturally_before(key(a), key(b));
  });
  IdVector<PartId, PartId> renumbered(shelf.parts.size());
  for (const PartId id : ordered) {
    renumbered[id] = plant.parts.add(shelf.parts[id]);
  }
  for (Cage& cage : plant.cages) {
    cage.module = cage.module == kNoId<PartId> ? cage.module : renumbered[cage.module];
  }
  for (Cable& cable : plant.cables) {
    cable.part = renumbered[cable.part];
  }
}

bool is_of_network(PartKind kind) { return kind != PartKind::server && kind != PartKind::rack; }

std::int64_t spares_of(const SiteSpec& site, const Part& part) {
  const bool is_chassis = part.kind == PartKind::network_switch || part.kind == PartKind::nic ||
                          part.kind == PartKind::shuffle_box;
  const double share = is_chassis ? site.switch_spares : site.spares;
  // 2% of 100 is a hair over 2 in binary.
  return std::llround(std::ceil(static_cast<double>(part.quantity) * share - 1e-9));
}

void add_up(const SiteSpec& site, Plant& plant) {
  PlantTotals& totals = plant.totals;
  for (Part& part : plant.parts) {
    const bool is_placeholder = part.basis == PriceBasis::placeholder;
    if (is_of_network(part.kind)) {
      part.spares = spares_of(site, part);
      totals.network_cost += part.cost();
      totals.network_power += part.power * static_cast<double>(part.quantity);
      totals.has_placeholder_prices |= is_placeholder;
    } else {
      totals.server_cost += part.cost();
      totals.server_power += part.power * static_cast<double>(part.quantity);
      totals.has_placeholder_server_prices |= is_placeholder;
    }
  }
  const double kilowatt_hours =
      totals.network_power.kilowatts() * site.pue * kHoursInAYear * site.years;
  totals.electricity = site.electricity_per_kwh.amount * kilowatt_hours;
  totals.support = totals.network_cost * site.support * site.years;
}

// A misspelt part would silently keep its placeholder price.
void warn_of_unused_prices(const Supplies& supplies, const PartShelf& shelf, const Plant& plant,
                           Warnings& warnings) {
  std::set<std::string> priced;
  for (const Part& part : shelf.parts) {
    priced.insert(canonical(part.name));
  }
  std::vector<Text> unused;
  for (const auto& [name, listed] : supplies.prices) {
    if (!priced.contains(name)) {
      unused.push_back(listed.part);
    }
  }
  if (unused.empty()) {
    return;
  }
  const Text first = std::ranges::min(unused, {}, [](const Text& part) { return part.where.line; });
  warnings.push_back(
      {"unused_price", first.where,
       fmt::format("this design has no part {}{}", in_quotes(first.value),
                   unused.size() > 1
                       ? ", nor " + counted(std::ssize(unused) - 1, "other") + " of the price list"
                       : ""),
       fmt::format("name parts as bom.csv does; the nearest is '{}'",
                   nearest(first.value, names_in(plant.parts)))});
}

}  // namespace

void draw_up_bill(const Spec& spec, const Fabric& fabric, PartShelf& shelf, Plant& plant,
                  Warnings& warnings) {
  order_chassis(spec, fabric, shelf);
  order_cables(spec, fabric, plant, shelf);
  order_racks(spec, plant, shelf);
  keep_ordered_parts(shelf, plant);
  add_up(spec.site, plant);
  warn_of_unused_prices(spec.supplies, shelf, plant, warnings);
}

}  // namespace railfab
