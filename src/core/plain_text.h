// Undoes what editors, terminals, chats and web pages do to text. No line moves, so an error still
// names the line that the user sees.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/text.h"

namespace railfab {

/// Characters that show as a space or as nothing, such as a no-break space, a BOM or a colour code.
struct UnseenMark {
  std::size_t size;
  bool is_space = false;
};
/// The one that the text starts with.
std::optional<UnseenMark> unseen_mark_at(std::string_view text);

/// With `\n` for every line end, and a space or nothing for every unseen mark.
std::string plain_characters(std::string text);

/// That, and blanks in place of what surrounds a paste: a prompt or a code fence above or below it,
/// and a `>` before every line.
std::string plain_paste(std::string text);

/// The same for a file. Throws unless it is UTF-8.
std::string plain_text(const File& file);

/// With `-` for each typographic hyphen, dash and minus sign.
std::string plain_dashes(std::string text);

/// With straight quotes for typographic ones.
std::string plain_quotes(std::string text);

/// Without a pair of quotes round all of it, whether straight or typographic.
std::string_view unquoted(std::string_view text);
bool starts_with_typographic_quote(std::string_view text);

}  // namespace railfab
