// The marks between a number's digits, whose meaning depends on the country.
#pragma once
#include <string>
#include <string_view>

namespace railfab {

/// Without the `,` `_` `'`, spaces or points between its thousands. Those of `0,500` and `1234,567`
/// stay, since they group no thousands.
std::string without_grouping(std::string_view number);

/// `1250,5` and `1.250,5` become `1250.5` and `1,250.5`. A comma that may group thousands stays.
std::string with_decimal_point(const std::string& number);

/// Whether the number is like `1.250`, where that mark may be for decimals or for thousands.
bool mark_is_ambiguous(std::string_view number, char mark);

}  // namespace railfab
