#include "model/spec/switch_keys.h"

#include <fmt/core.h>

#include "model/spec/catalog_keys.h"
#include "model/spec/platform_keys.h"

namespace railfab {
namespace {

constexpr int kMostPorts = 8192;
constexpr int kMostLegs = 8;
constexpr auto kModuleTops = std::to_array<Named<bool>>({{"finned", true}, {"flat", false}});

Breakout parse_breakout(const Text& text, const std::string& what) {
  const auto parts = split(replace_all(text.value, "×", "x"), 'x');
  if (parts.size() != 2) {
    throw InputError({.where = text.where,
                      .cause = fmt::format("{} has {}", what, in_quotes(text.value)),
                      .fix = "write each like 2x400G"});
  }
  return {static_cast<int>(parse_integer({parts[0], text.where}, what, {1, kMostLegs})),
          parse_bit_rate({parts[1], text.where}, what)};
}

Keys switch_chassis_keys(SwitchSpec& model) {
  return figure_keys(model.figures) +
         Keys{{"buffer", "165MB", "for packets, shared by all ports",
               [&model](const Field& field) {
                 model.figures.buffer = parse_size(field.text(), field.path);
               }},
              {"pause_delay", "1.2us", "that the chip adds to PFC's headroom",
               [&model](const Field& field) { model.figures.pause_delay = field.duration(); },
               Key::Starter::omitted},
              {"ports_per_cage", "2", "ports behind one module", into(model.ports_per_cage, 1, 2)},
              {"lane_speed", "100G", "of one electrical lane",
               [&model](const Field& field) { model.lane_speed = field.rate().value; }},
              {"modules", "finned", "or flat", into(model.takes_finned_modules, kModuleTops)}};
}

Keys switch_hardware_keys(SwitchSpec& model, Technology technology) {
  const auto read_technology = [&model, technology](const Field& field) {
    if (field.choice(kTechnologies).value != technology) {
      throw InfeasibleError(
          {.where = field.node.where,
           .cause = fmt::format("{} is an {} switch, but the network is {}", model.model,
                                field.text().value, row_of(kTechnologies, technology).name),
           .fix =
               fmt::format("set 'technology: {}', or choose another switch", field.text().value)});
    }
  };
  const auto read_breakouts = [&model](const Field& field) {
    model.breakouts.clear();
    for (const Text& word : field.words()) {
      model.breakouts.push_back(parse_breakout(word, field.path));
    }
  };
  return switch_chassis_keys(model) + platform_keys(model.platform) +
         Keys{
             {"technology", "ethernet", "what it speaks",
              one_of(names_in(kTechnologies), read_technology)},
             {"ports", "64", "ports at full speed", into(model.ports, 2, kMostPorts)},
             {"speed", "400G", "of each port", into(model.speed)},
             {"breakouts", "[2x200G, 4x100G]", "the ways that a port can run",
              list_of(read_breakouts)},
             {"reserved_ports", "0", "ports kept free", into(model.reserved_ports, 0, kMostPorts)},
             {"latency", "700ns", "port to port", into(model.latency)},
         };
}

Keys switch_keys(SwitchSpec& model, Technology technology, const Catalog& catalog) {
  const auto read_model = [&model, technology, &catalog](const Field& name) {
    model.model = name.text().value;
    model.model = catalog.apply("switches", name.text(), switch_hardware_keys(model, technology));
  };
  return Keys{{"model", "sn5600", "a catalogue switch",
               suggesting(entry_names(catalog, "switches"), read_model)}} +
         switch_hardware_keys(model, technology);
}

void check_switch(const SwitchSpec& model, const Field& field) {
  if (model.ports.value == 0 || model.speed.value == BitRate{}) {
    field.refuse(model.ports.value == 0 ? "has no ports" : "has no speed",
                 "write it like {ports: 64, speed: 400G}, or name a catalogue switch");
  }
  if (model.ports.value - model.reserved_ports.value < 2) {
    field.refuse("has fewer than 2 ports that are not reserved", "lower reserved_ports");
  }
  for (const Breakout& mode : model.breakouts) {
    if (mode.speed * mode.legs > model.speed.value) {
      field.refuse(fmt::format("has the breakout {}x{}, which is more than a {} port carries",
                               mode.legs, to_text(mode.speed), to_text(model.speed.value)),
                   "correct its breakouts or its speed");
    }
  }
}

}  // namespace

Keys switch_entry_keys() {
  SwitchSpec unused;
  return unbound(switch_hardware_keys(unused, {}));
}

KeyReader switch_form(const Catalog& catalog, KeyReader read) {
  SwitchSpec unused;
  return suggesting(entry_names(catalog, "switches"),
                    value_or_map_of(switch_keys(unused, {}, catalog), std::move(read)));
}

SwitchSpec generic_switch(Technology technology, const Position& where, const Catalog& catalog) {
  SwitchSpec model{.where = where};
  catalog.apply("switches",
                {fmt::format("generic-{}", row_of(kTechnologies, technology).name), where},
                switch_hardware_keys(model, technology));
  return model;
}

SwitchSpec read_switch(const Field& field, Technology technology, const Catalog& catalog) {
  SwitchSpec model = generic_switch(technology, field.node.where, catalog);
  const Keys keys = switch_keys(model, technology, catalog);
  if (field.node.kind == YamlNode::Kind::scalar) {
    keys.front().read(field);
  } else {
    read_keys(field, keys);
  }
  check_switch(model, field);
  return model;
}

}  // namespace railfab
