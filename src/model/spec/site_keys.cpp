#include "model/spec/site_keys.h"

#include <array>

#include "model/spec/catalog_keys.h"
#include "model/spec/prices.h"

namespace railfab {
namespace {

constexpr auto kNotInStarter = Key::Starter::omitted;

constexpr auto kSwitchPlacements = std::to_array<Named<SwitchPlacement>>({
    {"top-of-rack", SwitchPlacement::top_of_rack},
    {"middle-of-row", SwitchPlacement::middle_of_row},
    {"end-of-row", SwitchPlacement::end_of_row},
});

KeyReader into_kilowatts(std::optional<Located<Watts>>& limit) {
  return [&limit](const Field& field) {
    limit = {field.power({1e3}), field.node.where};
    if (limit->value == Watts{}) {
      field.refuse("is 0", "raise it, or remove it for no limit");
    }
  };
}

KeyReader into_floor_length(Metres& target) {
  return [&target](const Field& field) {
    target = field.length();
    if (target > Metres{20}) {
      field.refuse("is over 20 m", "check its unit");
    }
  };
}

KeyReader into_share(double& target) {
  return [&target](const Field& field) { target = field.share(); };
}

Keys floor_keys(SiteSpec& site) {
  const auto read_units = [&site](const Field& field) {
    constexpr auto kUnits = std::to_array<Named<double>>({{"", 1}, {"u", 1}, {"ru", 1}});
    const double units = parse_with_unit(field.text(), field.path, kUnits, "48 or 48U");
    if (units < 1 || units > 100 || units != static_cast<int>(units)) {
      field.refuse("is not a rack's height", "write a whole number from 1 to 100");
    }
    site.rack_units = {static_cast<int>(units), field.node.where};
  };
  return {
      {"rack_kw", "35", "the power that a rack may draw; default: no limit",
       into_kilowatts(site.rack_power)},
      {"rack_units", "48", "its height", read_units},
      {"switch_placement", "middle-of-row", "or top-of-rack, end-of-row",
       into(site.switch_placement, kSwitchPlacements)},
      {"cooling_kw", "30", "the heat that a rack may give to the air",
       into_kilowatts(site.rack_cooling), kNotInStarter},
      {"racks_per_row", "16", "in each row", into(site.racks_per_row, 1, 1000), kNotInStarter},
      {"power_feeds", "2", "for each row", into(site.power_feeds, 1, 8), kNotInStarter},
      {"rack_pitch", "0.6m", "from one rack to the next", into_floor_length(site.rack_pitch),
       kNotInStarter},
      {"row_pitch", "2.4m", "from one row to the next", into_floor_length(site.row_pitch),
       kNotInStarter},
  };
}

Keys cabling_keys(SiteSpec& site, const Supplies& supplies) {
  const auto read_lengths = [&site](const Field& field) {
    site.stock_lengths.clear();
    for (const Field& item : field.items()) {
      site.stock_lengths.push_back(item.length());
    }
    std::ranges::sort(site.stock_lengths);
    if (site.stock_lengths.front() < Metres{0.1}) {
      field.refuse("has a length under 0.1 m", "remove it");
    }
  };
  return {
      {"slack", "0.5m", "added to each cable", into_floor_length(site.slack), kNotInStarter},
      {"stock_lengths", "[1m, 3m, 10m]", "the cables that can be bought", list_of(read_lengths),
       kNotInStarter},
      {"media", "[standard, lpo]", "the cables and optics to choose from",
       into_media(site.media, supplies)},
  };
}

Keys cost_keys(SiteSpec& site) {
  const auto read_electricity = [&site](const Field& field) {
    site.electricity_per_kwh = parse_price(field.text(), field.path);
  };
  return {
      {"spares", "2%", "of cables and optics", into_share(site.spares), kNotInStarter},
      {"switch_spares", "0%", "of switches, NICs and shuffle boxes", into_share(site.switch_spares),
       kNotInStarter},
      {"electricity_per_kwh", "0.10", "in dollars", read_electricity, kNotInStarter},
      {"pue", "1.3", "the site's power over its equipment's", into(site.pue, 1, 5), kNotInStarter},
      {"support", "10%", "of the network's cost, each year", into_share(site.support),
       kNotInStarter},
      {"years", "5", "of ownership", into(site.years, 1, 50), kNotInStarter},
  };
}

}  // namespace

Key site_section(SiteSpec& site, const Supplies& supplies) {
  return {.name = "site",
          .help = "racks, cables and running costs",
          .children = floor_keys(site) + cabling_keys(site, supplies) + cost_keys(site)};
}

}  // namespace railfab
