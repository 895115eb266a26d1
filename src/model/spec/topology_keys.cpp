#include "model/spec/topology_keys.h"

#include <fmt/core.h>

#include "core/host_list.h"

namespace railfab {
namespace {

constexpr int kLargestCount = 1 << 16;
constexpr Bytes kLargestLinkList{256 << 20};
constexpr auto kOmitted = Key::Starter::omitted;
constexpr auto kDragonflyGroups =
    std::to_array<Named<bool>>({{"full-mesh", false}, {"clos", true}});
constexpr auto kDragonflyRoutings =
    std::to_array<Named<bool>>({{"minimal", false}, {"valiant", true}});

Located<Ratio> ratio_in(const Field& field) {
  return {parse_ratio(field.text(), field.path), field.node.where};
}

Key join_key(std::string_view name, std::string_view help, std::optional<JoinSpec>& join) {
  return {name, "\"7:1\"", help, [&join](const Field& field) { join = {ratio_in(field)}; },
          kOmitted};
}

Keys place_keys(JoinSpec& join) {
  return {{"count", "2", "equal parts of the cluster", into(join.count, 2, 1024)},
          {"oversubscription", "\"7:1\"", "of each one's top tier",
           [&](const Field& field) { join.oversubscription = ratio_in(field); }},
          {"distance", "500m", "of fibre from one to another",
           [&](const Field& field) { join.distance = field.length(); }}};
}

Key places_key(std::string_view name, std::optional<JoinSpec>& places) {
  const auto read = [&places](const Field& section) {
    JoinSpec join{.oversubscription = {{}, section.node.where}, .count = 0};
    read_keys(section, place_keys(join));
    if (join.count == 0) {
      section.refuse("has no count", "add one, like 'count: 2'");
    }
    places = join;
  };
  JoinSpec unused;
  return {name, "{count: 2, oversubscription: \"7:1\", distance: 500m}", "joined by one more tier",
          map_of(place_keys(unused), read), kOmitted};
}

}  // namespace

void require_one_per_tier(std::size_t items, const Field& field) {
  if (items > kMostTiers) {
    field.refuse(fmt::format("has {} items", items),
                 fmt::format("give one for each tier, at most {}", kMostTiers));
  }
}

Keys clos_keys(ClosSpec& clos) {
  const auto read_ratios = [&clos](const Field& field) {
    for (const Text& word : field.words()) {
      clos.oversubscription.push_back({parse_ratio(word, field.path), word.where});
    }
    // "1,5:1" is a decimal comma as likely as a list.
    if (field.node.kind == YamlNode::Kind::scalar &&
        field.node.text.find(',') < field.node.text.find(':')) {
      field.refuse("has a comma that may be a decimal mark",
                   R"(write a decimal like "1.5:1", or a list like ["1:1", "3:1"])");
    }
    require_one_per_tier(clos.oversubscription.size(), field);
  };
  const auto read_uplinks = [&clos](const Field& field) {
    for (const Field& item : field.items()) {
      clos.uplinks.push_back(item.integer(1, kLargestCount));
    }
    require_one_per_tier(clos.uplinks.size(), field);
  };
  return {
      {"oversubscription", "\"1:1\"", "down:up at the leaf, or a list with one for each tier",
       list_of(read_ratios), Key::Starter::set},
      {"tiers", "2", "default: the fewest that fit, up to 3", into(clos.tiers, 1, kMostTiers)},
      {"rails_per_leaf", "1", "NICs of one server that share a leaf",
       into(clos.rails_per_leaf, 1, 64)},
      {"servers_per_leaf", "32", "default: as many as fit",
       into(clos.servers_per_leaf, 1, kMostGpus)},
      {"uplinks", "32", "links up from each leaf, or a list with one for each tier",
       list_of(read_uplinks)},
      {"uplink_speed", "400G", "of links between switches", into(clos.uplink_speed), kOmitted},
      {"spines", "8", "in each plane, or with three tiers in each pod",
       into(clos.spines, 1, kLargestCount)},
      {"min_spines", "2", "so that one spine's failure leaves a way through",
       into(clos.min_spines, 1, kLargestCount)},
      {"servers_per_pod", "128", "default: as many as fit",
       into(clos.servers_per_pod, 1, kMostGpus), kOmitted},
      {"rails_per_pod", "1", "default: all", into(clos.rails_per_pod, 1, 64), kOmitted},
      join_key("thin_spine", "a tier that joins a rail-only fabric's rails, at this ratio",
               clos.thin_spine),
      join_key("super_spines", "a tier that joins the planes, at this ratio", clos.super_spines),
      places_key("zones", clos.zones),
      places_key("sites", clos.sites),
  };
}

Key dragonfly_key(DragonflySpec& dragonfly) {
  return {.name = "dragonfly",
          .help = "with topology: dragonfly",
          .starter = kOmitted,
          .children = {
              {"groups", "full-mesh", "or clos", into(dragonfly.has_clos_groups, kDragonflyGroups)},
              {"routing", "minimal", "or valiant", into(dragonfly.valiant, kDragonflyRoutings)},
              {"nics_per_switch", "16", "on each leaf",
               into(dragonfly.nics_per_switch, 1, kLargestCount)},
              {"switches_per_group", "32", "leaves in a group",
               into(dragonfly.switches_per_group, 1, 8192)},
              {"global_links", "16", "of each switch that has them",
               into(dragonfly.global_links, 1, 8192)},
              {"links_per_pair", "4", "between two groups",
               into(dragonfly.links_per_pair, 1, kLargestCount)},
          }};
}

Key torus_key(TorusSpec& torus) {
  const auto read_shape = [&torus](const Field& field) {
    torus.shape.where = field.node.where;
    for (const Text& word : field.words()) {
      for (const auto& side : split(replace_all(to_lower(word.value), "×", "x"), 'x')) {
        torus.shape.value.push_back(
            static_cast<int>(parse_integer({side, word.where}, field.path, {1, kMostGpus})));
      }
    }
    if (torus.shape.value.size() > 3) {
      field.refuse("has over 3 dimensions", "write it like 16, 8x8 or 4x4x4");
    }
  };
  return {
      .name = "torus",
      .help = "with topology: torus",
      .starter = kOmitted,
      .children = {
          {"dimensions", "3", "1, 2 or 3", into(torus.dimensions, 1, 3)},
          {"shape", "4x4x4", "default: as near a cube as fits", list_of(read_shape)},
          {"servers_per_switch", "1", "on each switch", into(torus.servers_per_switch, 1, 8192)},
          {"links_per_neighbor", "1", "between two switches",
           into(torus.links_per_neighbor, 1, 4096)},
      }};
}

Keys custom_keys(CustomSpec& custom, const Loader& load) {
  return {
      {"links", "links.csv", "the link list of a custom topology",
       [&](const Field& field) {
         const YamlNode& node = field.node;
         // The list itself, as a block of text. Its rows keep their line numbers.
         custom.links = trim(node.text).find('\n') == std::string::npos
                            ? load(field.text(), kLargestLinkList)
                            : File{node.where.file, std::string(node.where.line, '\n') + node.text};
       },
       kOmitted},
      {"other_hosts", "\"ufm01\"", "hosts in that list that are not GPU servers",
       list_of([&](const Field& field) {
         custom.other_hosts = expand_host_list(field.host_list(), kLargestCount);
       }),
       kOmitted},
  };
}

}  // namespace railfab
