#include "analysis/study/candidates.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <set>

#include "model/spec/catalog.h"

namespace railfab {
namespace {

// Simplest first: of two designs with the same figures, the earlier is kept.
std::vector<std::string> backend_shapes(int nics) {
  std::vector<std::string> shapes;
  for (const auto* ratio : {"1:1", "2:1", "3:1", "7:1"}) {
    const auto add = [&](std::string_view keys) {
      shapes.push_back(fmt::format("{}, oversubscription: '{}'", keys, ratio));
    };
    add("topology: rail-optimized");
    add("topology: fat-tree");
    for (int rails = 2; rails < nics; rails *= 2) {
      add(fmt::format("topology: rail-optimized, rails_per_leaf: {}", rails));
    }
  }
  for (const auto* ratio : {"1:1", "3:1"}) {
    shapes.push_back(fmt::format("topology: rail-only, oversubscription: '{}'", ratio));
    for (const int planes : {2, 4, 8}) {
      shapes.push_back(fmt::format("topology: rail-optimized, planes: {}, oversubscription: '{}'",
                                   planes, ratio));
    }
  }
  shapes.insert(shapes.end(),
                {"topology: rail-only, thin_spine: '7:1'", "topology: rail-only, planes: 2",
                 "topology: dragonfly, dragonfly: {groups: full-mesh}",
                 "topology: dragonfly, dragonfly: {groups: clos}"});
  return shapes;
}

std::string describe_backend(const YamlNode& backend) {
  struct Phrase {
    const char* key;
    const char* before;
    const char* after;
  };
  constexpr auto kPhrases = std::to_array<Phrase>({{"oversubscription", "", ""},
                                                   {"rails_per_leaf", "", " rails a leaf"},
                                                   {"planes", "", " planes"},
                                                   {"thin_spine", "thin spine ", ""},
                                                   {"groups", "", " groups"}});
  std::string label = backend.find("topology")->text;
  const YamlNode* dragonfly = backend.find("dragonfly");
  for (const auto& [key, before, after] : kPhrases) {
    const YamlNode* value =
        dragonfly && dragonfly->find(key) ? dragonfly->find(key) : backend.find(key);
    if (value && !value->text.empty()) {
      label += fmt::format(", {}{}{}", before, value->text, after);
    }
  }
  return label;
}

// A ratio gets quotes too, since YAML 1.1 tools rewrite a bare one.
std::string yaml_scalar(const std::string& text) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0; };
  if (!text.empty() && is_word(text[0]) && to_lower(text) != "null" &&
      std::ranges::all_of(text,
                          [&](char c) { return is_word(c) || c == '-' || c == '_' || c == '.'; })) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) {
    const bool escaped = c == '"' || c == '\\' || std::iscntrl(static_cast<unsigned char>(c)) != 0;
    quoted += escaped ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string yaml_in_one_line(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null || node.kind == YamlNode::Kind::scalar) {
    return node.kind == YamlNode::Kind::null ? "null" : yaml_scalar(node.text);
  }
  const bool is_map = node.kind == YamlNode::Kind::map;
  std::vector<std::string> items;
  items.reserve(node.children.size());
  for (const YamlNode& child : node.children) {
    items.push_back((is_map ? yaml_scalar(child.key.value) + ": " : "") + yaml_in_one_line(child));
  }
  return fmt::format("{}{}{}", is_map ? '{' : '[', fmt::join(items, ", "), is_map ? '}' : ']');
}

std::string spec_text(const YamlNode& root) {
  std::string text;
  for (const YamlNode& section : root.children) {
    text += yaml_scalar(section.key.value) + ':';
    if (section.kind != YamlNode::Kind::map || section.children.empty()) {
      text += ' ' + yaml_in_one_line(section) + '\n';
      continue;
    }
    text += '\n';
    for (const YamlNode& key : section.children) {
      text += fmt::format("  {}: {}\n", yaml_scalar(key.key.value), yaml_in_one_line(key));
    }
  }
  return text;
}

}  // namespace

std::vector<SwitchChoice> known_switches(const YamlNode& base, const Loader& load) {
  Catalog known;
  const auto add_from = [&](const YamlNode& catalog) {
    if (const YamlNode* more = catalog.find("switches"); more && !more->children.empty()) {
      known.extend("switches", {*more, "catalog.switches"});
    }
  };
  if (const YamlNode* own = base.find("catalog")) {
    const YamlNode* files = own->kind == YamlNode::Kind::scalar ? own : own->find("file");
    if (files && files->kind != YamlNode::Kind::null) {
      for (const Field& file : Field{*files, "catalog.file"}.items()) {
        add_from(parse_yaml(load(file.text(), kLargestYamlFile)));
      }
    }
    add_from(*own);
  }
  std::vector<SwitchChoice> switches;
  for (const YamlNode& entry : known.entries("switches").children) {
    // These hold only the defaults of the others.
    if (entry.key.value != "generic-ethernet" && entry.key.value != "generic-infiniband") {
      const YamlNode* technology = entry.find("technology");
      switches.push_back(
          {entry.key.value, technology != nullptr && canonical(technology->text) == "infiniband"});
    }
  }
  return switches;
}

std::vector<Candidate> list_candidates(const YamlNode& base, int nics,
                                       const std::vector<SwitchChoice>& switches) {
  const YamlNode* fixed = base.find("backend");
  const bool changes_switch = fixed != nullptr && fixed->find("switch") != nullptr;
  std::vector<Candidate> candidates;
  std::set<std::string> seen;
  for (const std::string& shape : backend_shapes(nics)) {
    for (const auto& [model, is_infiniband] : switches) {
      const std::string name = yaml_scalar(model);
      YamlNode own =
          parse_yaml({"explore", fmt::format("backend: {{{}, switch: {}{}}}", shape,
                                             changes_switch ? "{model: " + name + '}' : name,
                                             is_infiniband ? ", technology: infiniband" : "")});
      if (fixed) {
        overlay(*own.find("backend"), *fixed);
      }
      YamlNode root = base;
      overlay(root, own);
      if (std::string text = spec_text(root); seen.insert(text).second) {
        candidates.push_back({describe_backend(*own.find("backend")), model, std::move(text)});
      }
    }
  }
  return candidates;
}

}  // namespace railfab
