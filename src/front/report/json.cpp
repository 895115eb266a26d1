#include "front/report/json.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace railfab {

Json json_number(double value) {
  const std::string digits = fmt::format("{:.10g}", value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  const bool whole = value == std::floor(value) && std::abs(value) < 1e15;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json json_label(int label) { return label == kNoLabel ? Json() : Json(label); }

std::string document(const Json& json) {
  // A path or a flag may hold bytes that are not UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string compact_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace railfab
