#pragma once
#include <string>
#include <vector>

#include "core/text.h"
#include "model/spec/keys.h"
#include "model/spec/spec.h"

namespace railfab {

/// Each override is `key.path=value`, located at the flag that gave it. Without `load`, the spec
/// may name no file.
Spec read_spec(const File& file, const std::vector<Text>& overrides, const Loader& load = {});

void apply_override(YamlNode& root, const Text& assignment);

/// A commented spec to start from.
std::string starter_spec();

}  // namespace railfab
