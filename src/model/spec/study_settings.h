// A study's `key: value`, as what one would type after `railfab simulate`.
#pragma once
#include "model/spec/keys.h"
#include "model/spec/study_grid.h"

namespace railfab {

/// None for a null value, and several for a section of the spec or a flag that may be repeated.
StudySettings read_study_setting(const Text& key, const Field& value);

/// The value on one line, for a table or a legend.
std::string study_label(const YamlNode& value);

}  // namespace railfab
