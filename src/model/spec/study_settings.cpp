#include "model/spec/study_settings.h"

#include <fmt/format.h>

#include <array>

#include "model/spec/spec_keys.h"

namespace railfab {
namespace {

/// Those of simulate's flags that decide a prediction, and whether each may be repeated.
constexpr auto kStudyFlags = std::to_array<Named<bool>>({
    {"collective", false},
    {"size", false},
    {"hosts", false},
    {"servers", false},
    {"placement", false},
    {"gpus-per-server", false},
    {"flows", false},
    {"workload", false},
    {"algorithm", false},
    {"protocol", false},
    {"qps", false},
    {"pxn", false},
    {"env", true},
    {"env-file", false},
    {"lb", false},
    {"engine", false},
    {"fail", true},
    {"slow", true},
    {"transport", false},
    {"cc", false},
    {"entropy", false},
    {"flowlet-gap", false},
    {"flap", true},
    {"corrupt", true},
    {"stall", true},
    {"detection-delay", false},
    {"rerouting-delay", false},
    {"headend", false},
    {"drain", true},
    {"trials", false},
});

std::string double_quoted(const std::string& text) {
  return '"' +
         replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

/// YAML's flow style. With quotes, it reads back as the same value.
std::string flow_style(const YamlNode& node, bool has_quotes) {
  const auto scalar = [&](const std::string& text) {
    return has_quotes ? double_quoted(text) : text;
  };
  if (node.kind == YamlNode::Kind::scalar || node.kind == YamlNode::Kind::null) {
    return node.kind == YamlNode::Kind::null ? "null" : scalar(node.text);
  }
  const bool is_map = node.kind == YamlNode::Kind::map;
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const YamlNode& child : node.children) {
    parts.push_back((is_map ? scalar(child.key.value) + ": " : "") + flow_style(child, has_quotes));
  }
  return fmt::format("{}{}{}", is_map ? '{' : '[', fmt::join(parts, ", "), is_map ? '}' : ']');
}

Text override_text(const Field& value) {
  const bool is_plain =
      value.node.kind == YamlNode::Kind::scalar && value.node.text.find_first_of("[{\"'") != 0;
  return is_plain ? value.text() : Text{flow_style(value.node, true), value.node.where};
}

/// The spec's sections, each followed by its own keys as `section.key`.
std::vector<std::string> outer_spec_keys() {
  std::vector<std::string> names;
  for (const Key& section : spec_outline()) {
    names.emplace_back(section.name);
    for (const Key& child : section.children) {
      names.push_back(fmt::format("{}.{}", section.name, child.name));
    }
  }
  return names;
}

/// The spec's reader checks the rest of a dotted key.
void require_spec_section(const Text& key) {
  static const std::vector<std::string> spec_names = outer_spec_keys();
  const std::string first = canonical(split(key.value, '.').front());
  std::vector<std::string> known = names_in(kStudyFlags);
  known.emplace_back(kStudySpecKey);
  std::string fix;
  for (const std::string& name : spec_names) {
    if (canonical(name) == first) {
      return;
    }
    known.push_back(name);
    // The first match, since the side networks have the backend's keys too.
    if (const auto parts = split(name, '.'); fix.empty() && canonical(parts.back()) == first) {
      fix = fmt::format("did you mean '{}.{}'?", parts.front(), printable(key.value));
    }
  }
  if (first == "seed" || first == "seeds") {
    fix = "list seeds at the top of the study, like 'seeds: [1, 2, 3]'";
  }
  throw InputError(
      {"unknown_key", key.where,
       in_quotes(key.value) + " is neither a spec key nor a flag that a study takes",
       fix.empty() ? fmt::format("did you mean '{}'?", nearest(key.value, known)) : fix});
}

StudySettings flag_settings(const Named<bool>& flag, const Field& value) {
  const std::string key = fmt::format("--{}", flag.name);
  if (flag.name == "hosts") {
    return {{key, value.host_list()}};
  }
  if (!flag.value && value.node.kind == YamlNode::Kind::list) {
    value.refuse("takes one value here", "list several under 'vary'");
  }
  StudySettings settings;
  for (const Field& item : value.items()) {
    settings.push_back({key, item.text(), flag.value});
  }
  return settings;
}

}  // namespace

StudySettings read_study_setting(const Text& key, const Field& value) {
  const auto parts = split(key.value, '.');
  const auto* const flag = std::ranges::find(kStudyFlags, canonical(parts.front()),
                                             [](const auto& row) { return canonical(row.name); });
  const bool is_variable = flag != kStudyFlags.end() && flag->name == "env";
  const bool is_map = value.node.kind == YamlNode::Kind::map;
  // `servers` and `hosts` are flags, and also sections of the spec.
  const bool is_flag = flag != kStudyFlags.end() && parts.size() == 1 && !is_map;
  const bool is_spec = canonical(key.value) == kStudySpecKey;
  if (!is_flag && !is_variable && !is_spec) {
    require_spec_section(key);
  }
  if (value.node.kind == YamlNode::Kind::null) {
    return {};
  }
  if (is_spec) {
    return {{std::string(kStudySpecKey), value.text()}};
  }
  if (is_flag) {
    return flag_settings(*flag, value);
  }
  if (is_map && parts.size() == 1) {
    StudySettings settings;
    for (const Field& entry : value.entries()) {
      const Text& name = entry.node.key;
      std::ranges::move(read_study_setting({key.value + '.' + name.value, name.where}, entry),
                        std::back_inserter(settings));
    }
    return settings;
  }
  if (is_variable) {
    return {{"--env", {parts.back() + '=' + value.text().value, value.node.where}, true}};
  }
  return {{key.value, override_text(value)}};
}

std::string study_label(const YamlNode& value) {
  return value.kind == YamlNode::Kind::null ? "default" : printable(flow_style(value, false));
}

}  // namespace railfab
