#include "model/spec/catalog_keys.h"

#include <fmt/core.h>

#include "model/spec/prices.h"

namespace railfab {
namespace {

constexpr Bytes kLargestPriceList{16 << 20};
constexpr std::size_t kMostMedia = 100;

KeyReader into_price(Price& target) {
  return [&target](const Field& field) { target = parse_price(field.text(), field.path); };
}

Keys medium_keys(Medium& medium) {
  const auto read_ends = [&medium](const Field& field) {
    for (const Field& entry : field.entries()) {
      MediumEnd end{parse_bit_rate(entry.node.key, "the speed")};
      read_keys(entry, figure_keys(end.figures));
      if (!end.figures.power || !end.figures.price) {
        entry.refuse("needs watts and a price", "write it like {watts: 17, price: 1250}");
      }
      medium.ends.push_back(end);
    }
  };
  Figures unused;
  return {
      {"family", "single-mode", "a name that chooses several media", into(medium.family)},
      {"fibre", "single-mode-mpo", "between modules; without it, an assembly", into(medium.fibre)},
      {"reach", "500m", "its longest run",
       [&medium](const Field& field) { medium.reach = field.length(); }},
      {"most_legs", "4", "of a breakout", into(medium.most_legs, 1, 64)},
      {"fastest_cage", "10G", "that it serves",
       [&medium](const Field& field) { medium.fastest_cage = field.rate().value; }},
      {"fastest_lane", "100G", "that it carries",
       [&medium](const Field& field) { medium.fastest_lane = field.rate().value; }},
      {"optional", "true", "used only where site.media names it", into(medium.is_optional)},
      {"ends", "{800G: {watts: 17, price: 1250}}", "one end's figures, by speed",
       map_of({{kAnyKey, "", "", map_of(figure_keys(unused))}}, read_ends)},
      {"cable_price", "50", "in dollars", into_price(medium.cable_price)},
      {"price_per_metre", "1", "in dollars", into_price(medium.price_per_metre)},
  };
}

Keys estimate_keys(Figures& figures) {
  return figure_keys(figures) +
         Keys{{"buffer", "165MB", "of a switch", [&figures](const Field& field) {
                 figures.buffer = parse_size(field.text(), field.path);
               }}};
}

Keys catalog_keys(Catalog& catalog, Supplies& supplies, const Loader& load) {
  Keys keys;
  for (const std::string_view kind : kCatalogKinds) {
    keys.push_back({kind, "", "new entries, or changes to known ones",
                    [kind, &catalog](const Field& field) { catalog.extend(kind, field); }});
  }
  const auto read_prices = [&](const Field& field) {
    if (field.node.kind == YamlNode::Kind::scalar) {
      read_price_list(load(field.text(), kLargestPriceList), supplies);
      return;
    }
    for (const Field& entry : field.entries()) {
      list_price(supplies, entry.node.key, parse_price(entry.text(), entry.path));
    }
  };
  keys.push_back({"prices", "prices.csv", "a price list, or a map from parts to prices",
                  value_or_map_of({{kAnyKey}}, read_prices)});
  return keys;
}

Keys catalog_section_keys(Catalog& catalog, Supplies& supplies, const Loader& load) {
  const Keys keys = catalog_keys(catalog, supplies, load);
  const auto read_files = [keys, &load](const Field& field) {
    for (const Field& item : field.items()) {
      const YamlNode root = parse_yaml(load(item.text(), kLargestYamlFile));
      read_keys({root, ""}, keys);
    }
  };
  return Keys{{"file", "hardware.yaml", "more catalogue files", list_of(read_files)}} + keys;
}

std::vector<std::string> media_names(const Supplies& supplies) {
  std::vector<std::string> names{"standard"};
  for (const Medium& medium : supplies.media) {
    for (const std::string& name : {medium.family, medium.name}) {
      if (std::ranges::find(names, name) == names.end()) {
        names.push_back(name);
      }
    }
  }
  return names;
}

MediaChoice read_media_choice(const Field& field, const Supplies& supplies) {
  const std::vector<std::string> names = media_names(supplies);
  std::vector<std::string> chosen;
  for (const Text& word : field.words()) {
    chosen.push_back(names[choose_index(word, field.path, names)]);
  }
  const auto is_chosen = [&](std::string_view name) {
    return std::ranges::find(chosen, name) != chosen.end();
  };
  MediaChoice choice{.where = field.node.where};
  for (int i = 0; i < std::ssize(supplies.media); ++i) {
    const Medium& medium = supplies.media[i];
    if (is_chosen(medium.name) || is_chosen(medium.family) ||
        (!medium.is_optional && is_chosen("standard"))) {
      choice.allowed.push_back(i);
    }
  }
  return choice;
}

}  // namespace

Keys figure_keys(Figures& figures) {
  constexpr auto kLeftOut = Key::Starter::omitted;
  return {
      {"units", "2", "of height",
       [&figures](const Field& field) { figures.units = field.integer(1, 100).value; }, kLeftOut},
      {"watts", "940", "that it draws",
       [&figures](const Field& field) { figures.power = field.power({1}); }, kLeftOut},
      {"price", "40000", "in dollars",
       [&figures](const Field& field) { figures.price = parse_price(field.text(), field.path); },
       kLeftOut},
  };
}

void read_catalog_section(const Field& section, Catalog& catalog, Supplies& supplies,
                          const Loader& load) {
  const Keys keys = catalog_section_keys(catalog, supplies, load);
  if (section.node.kind == YamlNode::Kind::scalar) {
    keys.front().read(section);
  } else {
    read_keys(section, keys);
  }
}

KeyReader catalog_form(std::map<std::string_view, Keys> entry_keys) {
  Medium medium;
  Figures figures;
  entry_keys["media"] = medium_keys(medium);
  entry_keys["estimates"] = estimate_keys(figures);
  Catalog catalog;
  Supplies supplies;
  const Loader no_loader;
  Keys keys = catalog_section_keys(catalog, supplies, no_loader);
  for (const auto& [kind, own] : entry_keys) {
    const Keys of_any{
        {"like", "", "the entry to start from", suggesting(entry_names(catalog, kind))},
        {"source", "", "where the figures come from"}};
    std::ranges::find(keys, kind, &Key::name)->read =
        map_of({{kAnyKey, "", "", map_of(of_any + own)}});
  }
  return value_or_map_of(std::move(keys));
}

std::vector<std::string> entry_names(const Catalog& catalog, std::string_view kind) {
  return keys_in(catalog.entries(kind));
}

void read_supplies(const Catalog& catalog, const Position& where, Supplies& supplies) {
  for (const YamlNode& entry : catalog.entries("media").children) {
    Medium medium{.name = entry.key.value, .family = entry.key.value};
    catalog.apply("media", {medium.name, where}, medium_keys(medium));
    const Field field{entry, "catalog.media." + medium.name};
    if (medium.ends.empty() || medium.reach == Metres{}) {
      field.refuse("needs a reach and ends", "give them, or start from another with 'like: dac'");
    }
    if (supplies.media.size() == kMostMedia) {
      field.refuse("is one medium too many", fmt::format("list at most {}", kMostMedia));
    }
    supplies.media.push_back(std::move(medium));
  }
  Estimates& all = supplies.estimates;
  const auto kinds = std::to_array<Named<Figures*>>({{"server", &all.server},
                                                     {"nic", &all.nic},
                                                     {"switch", &all.network_switch},
                                                     {"cage", &all.cage},
                                                     {"node", &all.node},
                                                     {"rack", &all.rack},
                                                     {"shuffle-box", &all.shuffle_box}});
  for (const YamlNode& entry : catalog.entries("estimates").children) {
    Figures& figures = *choose(entry.key, "the estimate", kinds).value;
    catalog.apply("estimates", {entry.key.value, where}, estimate_keys(figures));
  }
}

KeyReader into_media(MediaChoice& target, const Supplies& supplies) {
  return list_of(suggesting(media_names(supplies), [&](const Field& field) {
    target = read_media_choice(field, supplies);
  }));
}

}  // namespace railfab
