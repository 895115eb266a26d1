#pragma once
#include "analysis/evidence/json_tree.h"
#include "front/report/json.h"

namespace railfab {

/// The fields of `node` that `shape` names. A shape is "number", "text", "flag", an array of one
/// shape, or an object of shapes, in which a key that ends in '?' may be null or missing. Throws
/// InputError, with `fix`, at the line of whatever does not fit.
Json fields_in_shape(const JsonNode& node, const Json& shape, const std::string& fix);

}  // namespace railfab
