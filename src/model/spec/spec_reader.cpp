#include "model/spec/spec_reader.h"

#include <fmt/core.h>

#include "model/spec/catalog_keys.h"
#include "model/spec/spec_keys.h"

namespace railfab {
namespace {

constexpr int kSpecVersion = 1;

YamlNode parse_override_value(const std::string& text, const Position& where) {
  // Only brackets make a structure, so that gpu[001-032] and 3:1 need no quotes.
  if (text.find_first_of("[{\"'") != 0) {
    return {text.empty() ? YamlNode::Kind::null : YamlNode::Kind::scalar, where, text};
  }
  YamlNode value = parse_yaml({where.file, text});
  relocate(value, where);
  return value;
}

File refuse_to_load(const Text& path, Bytes /*limit*/) {
  throw InputError({.where = path.where,
                    .cause = "this spec cannot name other files",
                    .fix = "save it as a file, and give railfab that"});
}

void require_in_own_section(const YamlNode& root, const Keys& keys, std::string_view section,
                            std::string_view other) {
  const YamlNode* map = root.find(section);
  const Keys& own = std::ranges::find(keys, section, &Key::name)->children;
  for (const Key& key : std::ranges::find(keys, other, &Key::name)->children) {
    const YamlNode* stray = map ? map->find(key.name) : nullptr;
    if (stray != nullptr && std::ranges::find(own, key.name, &Key::name) == own.end()) {
      throw InputError({"unknown_key", stray->key.where,
                        fmt::format("unknown key '{}' in {}", key.name, section),
                        fmt::format("move it under '{}:'; the nearest key here is '{}'", other,
                                    nearest(key.name, names_in(own)))});
    }
  }
}

void require_section(const YamlNode& root, std::string_view section) {
  if (root.find(section) == nullptr) {
    throw InputError({"missing_key", root.where, fmt::format("the spec has no '{}'", section),
                      "add that section; 'railfab init' writes an example"});
  }
}

void require_known_version(const YamlNode& root) {
  if (const auto* node = root.find("version")) {
    const Field version{*node, "version"};
    if (version.integer(1, INT32_MAX).value != kSpecVersion) {
      version.refuse(
          fmt::format("is {}, and this railfab reads version {}", node->text, kSpecVersion),
          "use a newer railfab");
    }
  }
}

}  // namespace

void apply_override(YamlNode& root, const Text& assignment) {
  const auto equals = assignment.value.find('=');
  const auto path = split(assignment.value.substr(0, equals), '.');
  if (equals == std::string::npos || path.size() > kDeepestYamlNesting) {
    throw InputError({"usage", assignment.where, in_quotes(assignment.value) + " is not KEY=VALUE",
                      "write it like backend.oversubscription=3:1"});
  }
  YamlNode* node = &root;
  for (const auto& name : path) {
    if (node->kind == YamlNode::Kind::list) {
      throw InputError({"usage", assignment.where, node->key.value + " is a list",
                        "set the whole list, like key=[a, b]"});
    }
    // `switch: sn5600` is short for `switch: {model: sn5600}`.
    for (const auto& [section, first] : {std::pair("switch", "model"), {"inventory", "file"}}) {
      if (node->kind == YamlNode::Kind::scalar && canonical(node->key.value) == section) {
        node->children = {{node->kind, node->where, node->text, {first, node->where}}};
      }
    }
    node->kind = YamlNode::Kind::map;
    if (node->find(name) == nullptr) {
      node->children.push_back({.where = assignment.where, .key = {name, assignment.where}});
    }
    node = node->find(name);
  }
  const Text key{node->key.value, assignment.where};
  *node = parse_override_value(std::string(trim(assignment.value.substr(equals + 1))),
                               assignment.where);
  node->key = key;
}

Spec read_spec(const File& file, const std::vector<Text>& overrides, const Loader& load) {
  YamlNode root = parse_yaml(file);
  if (root.kind != YamlNode::Kind::map) {
    throw InputError({"syntax",
                      {file.path, 1},
                      root.kind == YamlNode::Kind::null ? "the spec is empty"
                                                        : "the spec is not a map of 'key: value'",
                      "start from the one that 'railfab init' writes"});
  }
  for (const Text& assignment : overrides) {
    apply_override(root, assignment);
  }
  require_known_version(root);

  Spec spec{.name = "cluster"};
  Catalog catalog;
  const Loader loader = load ? load : refuse_to_load;
  const Keys keys = spec_keys(spec, catalog, loader);
  // A misspelt section is an unknown key before it is a missing one.
  require_known_keys({root, ""}, keys);
  require_in_own_section(root, keys, "servers", "backend");
  require_in_own_section(root, keys, "backend", "servers");
  require_section(root, "servers");
  if (const auto* node = root.find("catalog")) {
    read_catalog_section({*node, "catalog"}, catalog, spec.supplies, loader);
  }
  read_supplies(catalog, root.where, spec.supplies);
  read_keys({root, ""}, keys);
  require_section(root, "backend");
  return spec;
}

}  // namespace railfab
