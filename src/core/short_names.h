// The forms in which two spellings of a device's name are equal.
#pragma once
#include <string>
#include <string_view>

namespace railfab {

/// `r01-leaf007` becomes `r1-leaf7`.
std::string without_padding(std::string_view name);

/// `gpu01.example.org` becomes `gpu01`. An IPv4 address stays whole.
std::string without_domain(std::string_view name);

}  // namespace railfab
