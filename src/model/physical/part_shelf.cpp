#include "model/physical/part_shelf.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace railfab {
namespace {

// Slower modules are the same part in a switch and in a NIC.
constexpr BitRate kSlowestFinnedModule = gbps(800);
// A slow module still has a case, a laser and a connector.
constexpr double kLeastEndShare = 0.03;

Product medium_end(const Medium& medium, BitRate speed) {
  const MediumEnd& nearest = *std::ranges::min_element(
      medium.ends, {},
      [speed](const MediumEnd& end) { return std::max(end.speed / speed, speed / end.speed); });
  const double scale = std::max(speed / nearest.speed, kLeastEndShare);
  return {.power = *nearest.figures.power * scale, .price = *nearest.figures.price * scale};
}

Price legs_price(const Medium& medium, int legs, Metres length) {
  return (medium.cable_price + medium.price_per_metre * length.count) * legs;
}

std::int64_t millimetres(Metres length) { return static_cast<std::int64_t>(length.count * 1e3); }

}  // namespace

std::size_t PartShelf::RecipeHash::operator()(const Recipe& recipe) const {
  std::uint64_t sum = 0;
  for (const std::int64_t number : recipe) {
    sum = sum * 1'000'003 + static_cast<std::uint64_t>(number);
  }
  return mix(sum);
}

PartId PartShelf::stock(PartKind kind, const Product& product) {
  const auto [known, is_new] = by_name_.try_emplace(product.name, parts.next_id());
  if (is_new) {
    const auto listed = supplies_.prices.find(canonical(product.name));
    const Price price = listed == supplies_.prices.end() ? product.price : listed->second.price;
    // In whole cents, so that the columns of bom.csv multiply out.
    parts.add({kind,
               product.name,
               product.description,
               0,
               0,
               product.power,
               {std::round(price.amount.count * 100) / 100},
               price.basis});
  }
  return known->second;
}

template <class Describe>
PartId PartShelf::remembered(PartKind kind, const Recipe& recipe, Describe describe) {
  const auto [known, is_new] = by_recipe_.try_emplace(recipe);
  if (is_new) {
    known->second = stock(kind, describe());
  }
  return known->second;
}

PartId PartShelf::module(int medium, const CageShape& cage) {
  const Recipe recipe{0, medium, cage.speed.bits_per_second, cage.connectors,
                      cage.is_finned ? 1 : 0};
  return remembered(PartKind::transceiver, recipe, [&] {
    const Medium& optics = supplies_.media[medium];
    Product product = medium_end(optics, cage.speed);
    const bool is_twin = cage.connectors == 2;
    product.name = fmt::format("{}-{}{}", optics.name, is_twin ? "2x" : "",
                               speed_code(cage.speed / cage.connectors));
    product.description = fmt::format("{} {}{} module", to_text(cage.speed),
                                      is_twin ? "twin-port " : "", optics.name);
    if (cage.speed >= kSlowestFinnedModule) {
      product.name += cage.is_finned ? "-finned" : "-flat";
      product.description += cage.is_finned ? " with fins" : " with a flat top";
    }
    return product;
  });
}

PartId PartShelf::fibre(int medium, int legs, Metres length) {
  return remembered(PartKind::fibre, {1, medium, legs, millimetres(length)}, [&] {
    const Medium& optics = supplies_.media[medium];
    return Product{.name = fmt::format("{}{}-{:.10g}m", optics.fibre,
                                       legs > 1 ? fmt::format("-1x{}", legs) : "", length.count),
                   .description = fmt::format("{:.10g} m {} fibre{}", length.count, optics.fibre,
                                              legs > 1 ? fmt::format(" split {} ways", legs) : ""),
                   .price = legs_price(optics, legs, length)};
  });
}

PartId PartShelf::assembly(int medium, BitRate trunk, int legs, BitRate leg, Metres length) {
  const Recipe recipe{
      2, medium, trunk.bits_per_second, legs, leg.bits_per_second, millimetres(length)};
  return remembered(PartKind::cable, recipe, [&] {
    const Medium& cable = supplies_.media[medium];
    const Product near = medium_end(cable, trunk);
    const Product far = medium_end(cable, leg);
    return Product{.name = fmt::format("{}-{}{}-{:.10g}m", cable.name, speed_code(trunk),
                                       legs > 1 ? fmt::format("-{}x{}", legs, speed_code(leg)) : "",
                                       length.count),
                   .description = fmt::format(
                       "{:.10g} m {} {} cable{}", length.count, to_text(trunk), cable.name,
                       legs > 1 ? fmt::format(" to {} x {}", legs, to_text(leg)) : ""),
                   .power = near.power + far.power * legs,
                   .price = near.price + far.price * legs + legs_price(cable, legs, length)};
  });
}

}  // namespace railfab
