#pragma once
#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace railfab {

/// False for empty text.
inline bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

template <class Texts = std::initializer_list<std::string_view>>
bool is_one_of(std::string_view text, const Texts& texts) {
  return std::ranges::any_of(texts, [&](std::string_view each) { return text == each; });
}

template <class Texts = std::initializer_list<std::string_view>>
bool starts_with_any(std::string_view text, const Texts& starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return text.starts_with(each); });
}

}  // namespace railfab
