#include "model/physical/rack_limits.h"

#include <fmt/core.h>

#include <cmath>

#include "model/physical/products.h"

namespace railfab {
namespace {

// So that rounding in a sum does not decide whether a rack is full.
constexpr double kRoundingSlack = 1e-6;

bool is_within(Watts amount, const std::optional<Located<Watts>>& limit) {
  return !limit || amount.count <= limit->value.count + kRoundingSlack;
}

RackLoad air_cooled(int units, Watts power) { return {units, power, power}; }

}  // namespace

IdVector<DeviceId, RackLoad> rack_loads(const Spec& spec, const Fabric& fabric) {
  const Product server = server_product(spec);
  IdVector<DeviceId, RackLoad> loads(
      fabric.devices.size(),
      {server.units, server.power, server.power * (1 - spec.servers.liquid_cooled)});
  const Product node = node_product(spec, "");
  for (const Network& network : fabric.networks) {
    std::vector<RackLoad> by_tier;
    for (const Tier& tier : network.tiers) {
      const Product product = switch_product(spec, network, static_cast<int>(by_tier.size()) + 1);
      const double cages = tier.model.speed.value * tier.model.ports.value / Estimates::kCageSpeed;
      by_tier.push_back(
          air_cooled(product.units, product.power + *spec.supplies.estimates.cage.power * cages));
    }
    for (const DeviceId id : network.switches) {
      loads[id] = fabric.chassis(id) == id ? by_tier[fabric.devices[id].tier - 1] : RackLoad{};
    }
    for (const DeviceId id : network.nodes) {
      loads[id] = air_cooled(node.units, node.power);
    }
  }
  return loads;
}

RackLimits::RackLimits(const Spec& spec)
    : site_(spec.site),
      height_(site_.rack_units ? site_.rack_units->value : *spec.supplies.estimates.rack.units) {}

bool RackLimits::hold(RackLoad load) const {
  return load.units <= height_ && is_within(load.power, site_.rack_power) &&
         is_within(load.heat, site_.rack_cooling);
}

void RackLimits::require_room(RackLoad each, int count, std::string_view what) const {
  const auto require = [&](const Position& where, std::string_view key, double one, double limit,
                           std::string_view unit) {
    if (one * count <= limit + kRoundingSlack) {
      return;
    }
    const int fitting = static_cast<int>(limit / one + kRoundingSlack);
    throw InfeasibleError(
        {.where = where,
         .cause = fmt::format("{} needs {:.4g} {}, and site.{} is {:g}", what, one * count, unit,
                              key, limit),
         .fix = fmt::format(
             "raise it to {:g}, or {}", std::ceil(one * count * 10 - kRoundingSlack) / 10,
             fitting > 0 ? fmt::format("set servers.per_rack to {}", fitting)
                         : "give that model's own units and watts if they are lower")});
  };
  if (const auto& limit = site_.rack_units) {
    require(limit->where, "rack_units", each.units, limit->value, "U");
  }
  if (const auto& limit = site_.rack_power) {
    require(limit->where, "rack_kw", each.power.kilowatts(), limit->value.kilowatts(), "kW");
  }
  if (const auto& limit = site_.rack_cooling) {
    require(limit->where, "cooling_kw", each.heat.kilowatts(), limit->value.kilowatts(),
            "kW of air cooling");
  }
}

}  // namespace railfab
