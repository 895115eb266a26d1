#include "core/short_names.h"

namespace railfab {

std::string without_padding(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string form;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_number = form.empty() || !is_digit(form.back());
    if (name[i] != '0' || !starts_number || i + 1 == name.size() || !is_digit(name[i + 1])) {
      form += name[i];
    }
  }
  return form;
}

std::string without_domain(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return std::string(is_address ? name : name.substr(0, name.find('.')));
}

}  // namespace railfab
