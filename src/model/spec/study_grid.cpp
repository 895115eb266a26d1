#include "model/spec/study_grid.h"

#include <map>

#include "core/spelling.h"
#include "core/text.h"

namespace railfab {

std::string study_key_form(std::string_view key) {
  std::string form = key.starts_with("--") ? "--" : "";
  for (const std::string& part : split(key, '.')) {
    form += canonical(part) + '.';
  }
  return form;
}

std::vector<Text> spec_overrides(const StudySettings& settings) {
  std::vector<Text> overrides;
  for (const StudySetting& setting : settings) {
    if (!setting.is_flag() && setting.key != kStudySpecKey) {
      overrides.push_back({setting.key + '=' + setting.value.value, setting.value.where});
    }
  }
  return overrides;
}

std::size_t StudyGrid::points() const {
  std::size_t count = 1;
  for (const StudyAxis& axis : axes) {
    count *= axis.choices.size();
  }
  return count;
}

std::vector<std::size_t> StudyGrid::choices_of(std::size_t point) const {
  std::vector<std::size_t> choices(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    choices[axis] = point % axes[axis].choices.size();
    point /= axes[axis].choices.size();
  }
  return choices;
}

std::vector<std::string> StudyGrid::labels_of(std::size_t point) const {
  std::vector<std::string> labels;
  labels.reserve(axes.size());
  for (const std::size_t choice : choices_of(point)) {
    labels.push_back(axes[labels.size()].choices[choice].label);
  }
  return labels;
}

StudySettings StudyGrid::settings_of(std::size_t point) const {
  std::map<std::string, StudySettings> by_key;
  const auto apply = [&](const StudySettings& settings) {
    for (const StudySetting& setting : settings) {
      StudySettings& values = by_key[study_key_form(setting.key)];
      if (!setting.adds_up) {
        values.clear();
      }
      values.push_back(setting);
    }
  };
  apply(fixed);
  const auto choices = choices_of(point);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    apply(axes[axis].choices[choices[axis]].settings);
  }
  StudySettings settings;
  for (const auto& [key, values] : by_key) {
    settings.insert(settings.end(), values.begin(), values.end());
  }
  return settings;
}

}  // namespace railfab
