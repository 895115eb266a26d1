#include "front/app/request.h"

namespace railfab {

std::vector<Text> Request::all(std::string_view flag) const {
  std::vector<Text> values;
  if (const auto given = flags.find(flag); given != flags.end()) {
    for (const auto& value : given->second) {
      values.push_back({value, {given->first}});
    }
  }
  return values;
}

std::optional<Text> Request::find(std::string_view flag) const {
  const auto values = all(flag);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

}  // namespace railfab
