#include "model/spec/preset_keys.h"

#include <fmt/core.h>

#include "model/spec/catalog_keys.h"

namespace railfab {
namespace {

constexpr auto kReductions = std::to_array<Named<bool>>({{"none", false}, {"sharp", true}});

[[noreturn]] void refuse_mix(const Position& where, std::string cause, std::string fix) {
  throw InfeasibleError({.where = where, .cause = std::move(cause), .fix = std::move(fix)});
}

// `field` names the NIC.
Keys nic_keys(const Field& field, NetworkSpec& network) {
  const Text name{field.node.text, field.node.where};
  const auto read_technologies = [&network, name](const Field& list) {
    const auto is_spoken = [&](const Text& word) {
      return choose(word, list.path, kTechnologies).value == network.technology.value;
    };
    if (std::ranges::none_of(list.words(), is_spoken)) {
      refuse_mix(name.where,
                 fmt::format("{} does not speak {}", name.value,
                             row_of(kTechnologies, network.technology.value).name),
                 "choose another 'nic' or 'technology'");
    }
  };
  const auto read_speed = [&network, &field, name](const Field& speed) {
    const BitRate fastest = speed.rate().value;
    if (!network.nic_speed_given) {
      network.nic_speed = {fastest, name.where};
    } else if (network.nic_speed.value > fastest) {
      refuse_mix(network.nic_speed.where,
                 fmt::format("nic_speed is {}, and {} runs at up to {}",
                             to_text(network.nic_speed.value), name.value, to_text(fastest)),
                 fmt::format("lower it, or name a faster NIC in {}", field.path));
    }
  };
  return Keys{{"technologies", "[ethernet]", "that it speaks",
               list_of(suggesting(names_in(kTechnologies), read_technologies))},
              {"speed", "400G", "its highest", read_speed}} +
         figure_keys(network.nic.figures);
}

}  // namespace

Keys nic_entry_keys() {
  const YamlNode no_name;
  NetworkSpec unused;
  return unbound(nic_keys({no_name, ""}, unused));
}

YamlNode with_preset(const Field& section, const Catalog& catalog, NetworkSpec& network) {
  const YamlNode* name = section.node.find("preset");
  if (name == nullptr) {
    return section.node;
  }
  YamlNode merged = catalog.entry("presets", Field{*name, section.path + ".preset"}.text());
  network.preset = merged.key.value;
  network.has_preset_media = section.node.find("media") == nullptr;
  // A whole switch replaces the preset's; a few keys only adjust it.
  if (const auto* own = section.node.find("switch");
      own && own->find("ports") && own->find("speed")) {
    std::erase_if(merged.children,
                  [](const YamlNode& child) { return canonical(child.key.value) == "switch"; });
  }
  overlay(merged, section.node);
  merged.key = section.node.key;
  merged.where = section.node.where;
  return merged;
}

Keys preset_keys(NetworkSpec& network, const Catalog& catalog, const Supplies& supplies) {
  const auto read_reduction = [&network](const Field& field) {
    network.has_in_network_reduction = field.choice(kReductions).value;
    if (network.has_in_network_reduction && network.technology.value != Technology::infiniband) {
      refuse_mix(field.node.where, "SHARP needs InfiniBand switches, and the network is ethernet",
                 "set 'in_network_reduction: none', or use InfiniBand");
    }
  };
  const auto read_nic = [&](const Field& field) {
    network.nic.model = catalog.apply("nics", field.text(), nic_keys(field, network));
  };
  constexpr auto kLeftOut = Key::Starter::omitted;
  return {
      {"preset", "spectrum-x", "or quantum-2, tomahawk-5",
       suggesting(entry_names(catalog, "presets"), [](const Field& /*field*/) {}), kLeftOut},
      {"nic", "connectx-7", "a catalogue NIC", suggesting(entry_names(catalog, "nics"), read_nic),
       kLeftOut},
      {"media", "[dac, single-mode]", "in place of site.media", into_media(network.media, supplies),
       kLeftOut},
      {"in_network_reduction", "none", "or sharp", one_of(names_in(kReductions), read_reduction),
       kLeftOut},
  };
}

}  // namespace railfab
