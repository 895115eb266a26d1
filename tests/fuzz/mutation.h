#pragma once
#include <string>

#include "support/dice.h"

namespace railfab::fuzz {

/// A few edits, of the kinds that break readers: extreme numbers, marks of syntax, and lines that
/// are lost, repeated or cut.
inline std::string mutated(std::string text, Dice& dice) {
  const auto place = [&] {
    return static_cast<std::size_t>(dice.between(0, static_cast<int>(text.size())));
  };
  for (int edits = dice.between(1, 3); edits > 0; --edits) {
    const std::size_t at = place();
    const std::size_t line = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    const std::size_t line_size = std::min(text.find('\n', at), text.size()) + 1 - line;
    const std::size_t number = std::min(text.find_first_of("0123456789", at), text.size());
    switch (dice.between(0, 7)) {
      case 0:
        text.erase(line, line_size);
        break;
      case 1:
        text.insert(line, text.substr(line, line_size));
        break;
      case 2:
        text.resize(at);
        break;
      case 3:
        text.insert(at, text.substr(place(), 20));
        break;
      case 4:
        text.replace(at, at % 3,
                     dice.pick({"",  "\n", "\r", " ", "\t", ":", ",",  "|",     "-",    "\"",
                                "'", "[",  "]",  "{", "}",  "#", "*a", "\x1b[", "\xff", "\u201c"}));
        break;
      default:
        text.replace(number, text.find_first_not_of("0123456789", number) - number,
                     dice.pick({"0", "1", "3", "-1", "0.5", "255", "2147483647", "4294967296",
                                "9223372036854775807", "1e308", "1e-308", "nan"}));
    }
  }
  return text;
}

}  // namespace railfab::fuzz
