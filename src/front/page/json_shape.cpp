#include "front/page/json_shape.h"

#include <fmt/core.h>

namespace railfab {
namespace {

[[noreturn]] void refuse_shape(const JsonNode& node, std::string cause, const std::string& fix) {
  throw InputError({"bad_attachment", {std::string(node.file), node.line}, std::move(cause), fix});
}

Json leaf_in_shape(const JsonNode& node, const std::string& type, const std::string& fix) {
  Json value = type == "text" ? Json(node.text) : Json::parse(node.text, nullptr, false);
  const bool fits =
      type == "number" ? value.is_number() && value >= 0 : type == "text" || value.is_boolean();
  if (!fits || !node.items.empty()) {
    refuse_shape(node,
                 fmt::format("{} is not a {}{}", node.key.empty() ? "an item" : in_quotes(node.key),
                             type, type == "number" ? " of 0 or more" : ""),
                 fix);
  }
  return value;
}

Json object_in_shape(const JsonNode& node, const Json& shape, const std::string& fix) {
  Json object = Json::object();
  for (const auto& field : shape.items()) {
    const bool is_optional = field.key().ends_with('?');
    const std::string key = field.key().substr(0, field.key().find('?'));
    const JsonNode& child = node[key];
    if (!is_optional && !node.has(key)) {
      refuse_shape(node, in_quotes(key) + " is missing here", fix);
    }
    const bool is_null = child.text.empty() && child.items.empty();
    object[key] = is_optional && is_null ? Json() : fields_in_shape(child, field.value(), fix);
  }
  return object;
}

}  // namespace

Json fields_in_shape(const JsonNode& node, const Json& shape, const std::string& fix) {
  if (shape.is_string()) {
    return leaf_in_shape(node, shape.get<std::string>(), fix);
  }
  if (shape.is_object()) {
    return object_in_shape(node, shape, fix);
  }
  if (!node.text.empty()) {
    refuse_shape(node, in_quotes(node.key) + " is not a list", fix);
  }
  Json list = Json::array();
  for (const JsonNode& item : node.items) {
    list.push_back(fields_in_shape(item, shape.front(), fix));
  }
  return list;
}

}  // namespace railfab
