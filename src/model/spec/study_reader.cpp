#include "model/spec/study_reader.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/spec/study_conflicts.h"
#include "model/spec/study_settings.h"

namespace railfab {
namespace {

constexpr int kStudyVersion = 1;

[[noreturn]] void refuse_study_size(const Position& where) {
  throw InputError({"limit", where,
                    fmt::format("that makes over {} or {} axes", counted(kMostStudyPoints, "point"),
                                kMostStudyAxes),
                    "vary fewer values, or split the study"});
}

/// No collective has a point in its name.
std::string flag_for_workload(const std::string& name) {
  if (name.find('.') == std::string::npos) {
    return "--collective";
  }
  return to_lower(name).ends_with(".csv") ? "--flows" : "--workload";
}

class GridBuilder {
 public:
  Keys keys() {
    const auto read_version = [](const Field& field) {
      if (field.integer(1, INT32_MAX).value != kStudyVersion) {
        field.refuse(
            fmt::format("is {}, and this railfab reads version {}", field.node.text, kStudyVersion),
            "use a newer railfab");
      }
    };
    const auto calling = [this](void (GridBuilder::*read)(const Field&)) {
      return [this, read](const Field& field) { (this->*read)(field); };
    };
    return {{.name = "version", .read = read_version},
            {.name = kStudySpecKey, .read = calling(&GridBuilder::read_specs)},
            {.name = "set", .read = calling(&GridBuilder::read_fixed)},
            {.name = "designs", .read = calling(&GridBuilder::read_designs)},
            {.name = "vary", .read = calling(&GridBuilder::read_variations)},
            {.name = "workloads", .read = calling(&GridBuilder::read_workloads)},
            {.name = "seeds", .read = calling(&GridBuilder::read_seeds)}};
  }

  void override_key(const Text& assignment) {
    const auto equals = assignment.value.find('=');
    if (equals == std::string::npos || assignment.value.starts_with("--") ||
        trim(assignment.value.substr(0, equals)) == kStudySpecKey) {
      throw InputError({"usage", assignment.where,
                        in_quotes(assignment.value) + " is not a spec's KEY=VALUE",
                        "write it like backend.oversubscription=3:1"});
    }
    const StudySetting setting{std::string(trim(assignment.value.substr(0, equals))),
                               {assignment.value.substr(equals + 1), assignment.where}};
    require_unvaried(setting);
    grid.fixed.push_back(setting);
  }

  StudyGrid grid{.fixed = {{"--seed", {"1"}}}};

 private:
  void read_specs(const Field& field) {
    if (field.node.kind == YamlNode::Kind::list) {
      add_variation({std::string(kStudySpecKey), field.node.key.where}, field);
    } else {
      grid.fixed.push_back({std::string(kStudySpecKey), field.text()});
    }
  }

  void read_fixed(const Field& field) {
    for (const Field& entry : field.entries()) {
      add_entry(grid.fixed, entry);
    }
  }

  void read_variations(const Field& field) {
    for (const Field& entry : field.entries()) {
      add_variation(entry.node.key, entry);
    }
  }

  void read_designs(const Field& field) {
    if (field.node.kind == YamlNode::Kind::map) {
      field.refuse("is not a list",
                   "write each like '- {name: rails, backend.topology: rail-optimized}'");
    }
    StudyAxis axis{"design"};
    for (const Field& item : field.items()) {
      axis.choices.push_back(named_choice(item));
    }
    add_axis(std::move(axis), field);
  }

  void read_workloads(const Field& field) {
    StudyAxis axis{std::string(kWorkloadAxis)};
    for (const Field& item : field.items()) {
      axis.choices.push_back(
          item.node.kind == YamlNode::Kind::map
              ? named_choice(item)
              : StudyChoice{study_label(item.node),
                            {{flag_for_workload(item.text().value), item.text()}}});
    }
    add_axis(std::move(axis), field);
  }

  void read_seeds(const Field& field) {
    StudyAxis axis{std::string(kSeedAxis)};
    for (const Text& word : field.words()) {
      const auto ends = split(word.value, '-');
      const auto seed_in = [&](const std::string& text) {
        return parse_integer({text, word.where}, "a seed", {0, INT32_MAX});
      };
      const bool is_range = ends.size() == 2 && !ends.front().empty();
      const auto first = seed_in(is_range ? ends.front() : word.value);
      const auto last = is_range ? seed_in(ends.back()) : first;
      if (last < first) {
        field.refuse("has a range that falls", "write it like 1-8");
      }
      if (last - first + std::ssize(axis.choices) >= kMostStudyPoints) {
        refuse_study_size(word.where);
      }
      for (auto seed = first; seed <= last; ++seed) {
        const std::string text = std::to_string(seed);
        axis.choices.push_back({text, {{"--seed", {text, word.where}}}});
      }
    }
    if (const std::string& only = axis.choices.front().label;
        field.node.kind == YamlNode::Kind::scalar && axis.choices.size() == 1 && only != "1") {
      field.refuse("could be one seed or a number of them",
                   fmt::format("write [{0}] or 1-{0}", only));
    }
    add_axis(std::move(axis), field);
  }

  static void add_entry(StudySettings& settings, const Field& entry) {
    std::ranges::move(read_study_setting(entry.node.key, entry), std::back_inserter(settings));
    if (entry.node.kind == YamlNode::Kind::null) {
      entry.refuse("has no value", "give it one, or remove the line");
    }
  }

  /// Without a name, its values are its label.
  static StudyChoice named_choice(const Field& item) {
    StudyChoice choice;
    std::vector<std::string> values;
    for (const Field& entry : item.entries()) {
      if (canonical(entry.node.key.value) == "name") {
        choice.label = printable(entry.text().value);
      } else {
        add_entry(choice.settings, entry);
        values.push_back(study_label(entry.node));
      }
    }
    if (choice.label.empty()) {
      choice.label = fmt::format("{}", fmt::join(values, " "));
    }
    if (choice.label.empty()) {
      item.refuse("has an empty item", "give it a name or a setting, or remove it");
    }
    return choice;
  }

  void add_variation(const Text& key, const Field& values) {
    if (values.node.kind == YamlNode::Kind::map) {
      for (const Field& entry : values.entries()) {
        add_variation({key.value + '.' + entry.node.key.value, entry.node.key.where}, entry);
      }
      return;
    }
    // Some keys take `a,b` as one value, and others would not.
    if (values.node.kind != YamlNode::Kind::list &&
        values.text().value.find(',') != std::string::npos) {
      values.refuse("is not a list", "put its values in brackets, like [a, b]");
    }
    StudyAxis axis{
        printable(key.value.substr(std::min(key.value.find_first_not_of('-'), key.value.size())))};
    for (const Field& item : values.items()) {
      axis.choices.push_back({study_label(item.node), read_study_setting(key, item)});
    }
    add_axis(std::move(axis), values);
  }

  void require_unvaried(const StudySetting& setting) const {
    const auto other = varied_.find(study_key_form(setting.key));
    if (other != varied_.end()) {
      throw InputError(
          {"repeated_key", setting.value.where,
           fmt::format("{} is also varied at {}", in_quotes(setting.key), to_text(other->second)),
           "keep one of the two"});
    }
  }

  void add_axis(StudyAxis axis, const Field& field) {
    std::set<std::string> labels;
    std::map<std::string, Position> keys;
    for (const StudyChoice& choice : axis.choices) {
      if (!labels.insert(choice.label).second) {
        field.refuse(fmt::format("has {} twice", in_quotes(choice.label)), "keep one of the two");
      }
      for (const StudySetting& setting : choice.settings) {
        if (!setting.adds_up) {
          require_unvaried(setting);
          keys.emplace(study_key_form(setting.key), setting.value.where);
        }
      }
    }
    if (std::ranges::find(grid.axes, axis.name, &StudyAxis::name) != grid.axes.end()) {
      field.refuse(fmt::format("is a second axis named {}", in_quotes(axis.name)),
                   "join the two lists");
    }
    varied_.merge(keys);
    grid.axes.push_back(std::move(axis));
    if (grid.points() > kMostStudyPoints || grid.axes.size() > kMostStudyAxes) {
      refuse_study_size(field.node.key.where);
    }
  }

  /// Where an axis sets each key.
  std::map<std::string, Position> varied_;
};

bool names_a_spec(const StudySettings& settings) {
  return std::ranges::find(settings, kStudySpecKey, &StudySetting::key) != settings.end();
}

bool has_spec_for_each_point(const StudyGrid& grid) {
  return names_a_spec(grid.fixed) || std::ranges::any_of(grid.axes, [](const StudyAxis& axis) {
           return std::ranges::all_of(axis.choices, names_a_spec, &StudyChoice::settings);
         });
}

}  // namespace

StudyGrid read_study(const File& file, const std::vector<Text>& overrides) {
  const YamlNode root = parse_yaml(file);
  const auto refuse_without_spec = [&](const char* cause) {
    throw InputError({"missing_key",
                      {file.path, 1},
                      cause,
                      "write a study like '{spec: pod.yaml, vary: {lb: [ecmp, spray]}}'"});
  };
  if (root.find("servers") != nullptr && root.find(kStudySpecKey) == nullptr) {
    refuse_without_spec("this is a spec, not a study");
  }
  GridBuilder builder;
  read_keys({root, ""}, builder.keys());
  if (!has_spec_for_each_point(builder.grid)) {
    refuse_without_spec("the study has no 'spec'");
  }
  for (const Text& assignment : overrides) {
    builder.override_key(assignment);
  }
  require_effective_axes(builder.grid);
  return std::move(builder.grid);
}

}  // namespace railfab
