#pragma once
#include <string>

namespace railfab {

/// The spec's key table as a JSON Schema, for editors.
std::string spec_schema();

}  // namespace railfab
