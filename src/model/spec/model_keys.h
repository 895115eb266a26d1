#pragma once
#include "model/spec/keys.h"
#include "model/spec/model_shape.h"

namespace railfab {

/// The name of a model in catalog/models.yaml, or a map of sizes, which may be `like` one.
ModelShape read_model(const Field& field);

/// Those of the presets.
std::vector<std::string> model_names();

}  // namespace railfab
