#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace railfab {

/// A whole file in memory, read or about to be written.
struct File {
  std::string path;
  std::string content;
};

/// Drops white space, no-break spaces included, from both ends.
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// Whether the line is Markdown's fence, which comes along when text is copied from a page.
bool is_code_fence(std::string_view line);
/// The trimmed parts between separators.
std::vector<std::string> split(std::string_view text, char separator);

/// Users' text for a message: in quotes, cut short, with control characters made visible.
std::string in_quotes(std::string_view text);
/// Replaces control characters, so that users' text cannot drive a terminal or start a line.
std::string printable(std::string_view text);
/// "a, b or c"
std::string alternatives(const std::vector<std::string>& names);
/// "1 leaf", "4,096 leaves"
std::string counted(std::int64_t count, std::string_view singular);
std::string with_commas(std::int64_t number);

/// Orders names as people do: leaf2 before leaf10.
bool naturally_before(std::string_view a, std::string_view b);

/// Throws unless the text is UTF-8; the error's line counts on from `start`.
void require_utf8(std::string_view text, Position start);

}  // namespace railfab
