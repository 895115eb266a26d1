#include "model/spec/catalog.h"

#include <fmt/core.h>

#include "core/host_list.h"

namespace railfab {

std::string_view servers_catalog_text();
std::string_view nics_catalog_text();
std::string_view switches_catalog_text();
std::string_view media_catalog_text();
std::string_view presets_catalog_text();
std::string_view estimates_catalog_text();

namespace {

YamlNode parse_built_in_catalog() {
  const std::array texts{servers_catalog_text(), nics_catalog_text(),    switches_catalog_text(),
                         media_catalog_text(),   presets_catalog_text(), estimates_catalog_text()};
  YamlNode kinds{YamlNode::Kind::map};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    kinds.children.push_back(
        parse_yaml({fmt::format("catalog/{}.yaml", kCatalogKinds[i]), std::string(texts[i])}));
    kinds.children.back().key.value = kCatalogKinds[i];
  }
  // Users cannot open these files, so a built-in value has no position of its own.
  relocate(kinds, {});
  return kinds;
}

const YamlNode& built_in_catalog() {
  static const YamlNode kinds = parse_built_in_catalog();
  return kinds;
}

void locate_built_in_values(YamlNode& node, const Position& where) {
  for (Position* position : {&node.where, &node.key.where}) {
    *position = position->file.empty() ? where : *position;
  }
  for (YamlNode& child : node.children) {
    locate_built_in_values(child, where);
  }
}

const YamlNode& entry_named(const YamlNode& entries, const Text& name) {
  std::vector<std::string> names;
  names.reserve(entries.children.size());
  for (const auto& entry : entries.children) {
    names.push_back(entry.key.value);
  }
  return entries.children[choose_index(name, "the model", names)];
}

}  // namespace

Catalog::Catalog() : kinds_(built_in_catalog()) {}

void Catalog::extend(std::string_view kind, const Field& additions) {
  YamlNode& all = *kinds_.find(kind);
  for (const Field& addition : additions.entries()) {
    const Text& name = addition.node.key;
    require_host_name(name);
    YamlNode* known = all.find(name.value);
    YamlNode entry = known ? *known : YamlNode{YamlNode::Kind::map, name.where};
    YamlNode changes{YamlNode::Kind::map, name.where};
    for (const Field& field : addition.entries()) {
      if (canonical(field.node.key.value) == "like") {
        entry = entry_named(all, field.text());
      } else {
        changes.children.push_back(field.node);
      }
    }
    overlay(entry, changes);
    entry.key = {known ? known->key.value : name.value, name.where};
    (known ? *known : all.children.emplace_back()) = std::move(entry);
  }
}

YamlNode Catalog::entry(std::string_view kind, const Text& name) const {
  YamlNode found = entry_named(entries(kind), name);
  std::erase_if(found.children,
                [](const YamlNode& child) { return canonical(child.key.value) == "source"; });
  locate_built_in_values(found, name.where);
  return found;
}

std::string Catalog::apply(std::string_view kind, const Text& name, const Keys& keys) const {
  const YamlNode found = entry(kind, name);
  read_keys({found, fmt::format("catalog.{}.{}", kind, found.key.value)}, keys);
  return found.key.value;
}

}  // namespace railfab
