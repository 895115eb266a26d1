#include "core/digit_groups.h"

#include <algorithm>

#include "core/text.h"
#include "core/text_match.h"

namespace railfab {
namespace {

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

bool is_first_group(std::string_view digits) {
  return is_all_digits(digits) && digits.size() <= 3 && digits[0] != '0';
}

}  // namespace

std::string without_grouping(std::string_view number) {
  const std::size_t sign = number.starts_with('+') || number.starts_with('-') ? 1 : 0;
  std::string plain(number.substr(0, sign + leading_digits(number.substr(sign))));
  number.remove_prefix(plain.size());
  if (is_first_group(plain.substr(sign))) {
    // One point may be for decimals, but two cannot be.
    const char* marks = std::ranges::count(number, '.') > 1 ? "." : ",_' ";
    while (number.find_first_of(marks) == 0 && leading_digits(number.substr(1)) == 3) {
      plain += number.substr(1, 3);
      number.remove_prefix(4);
    }
  }
  return plain.append(number);
}

std::string with_decimal_point(const std::string& number) {
  const auto comma = number.find(',');
  if (comma == std::string::npos || number.find_first_of(",.", comma + 1) != std::string::npos ||
      mark_is_ambiguous(number, ',')) {
    return number;
  }
  return replace_all(number.substr(0, comma), ".", ",") + '.' + number.substr(comma + 1);
}

bool mark_is_ambiguous(std::string_view number, char mark) {
  const auto at = number.find(mark);
  return at != std::string_view::npos && is_first_group(number.substr(0, at)) &&
         number.size() == at + 4 && leading_digits(number.substr(at + 1)) == 3;
}

}  // namespace railfab
