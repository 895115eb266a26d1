#include "core/plain_text.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/text_match.h"

namespace railfab {
namespace {

// No-break, figure, thin and narrow no-break spaces; spreadsheets group digits with them.
constexpr auto kOddSpaces = std::to_array<std::string_view>(
    {"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202f", "\u3000"});
// The BOM, a soft hyphen, a zero-width space, a word joiner, the marks of direction, and Ctrl-Z.
constexpr auto kWidthless = std::to_array<std::string_view>(
    {"\ufeff", "\u00ad", "\u200b", "\u2060", "\u200e", "\u200f", "\x1a"});
constexpr const char* kFirstBytesOfMarks = "\r\x1a\x1b\xc2\xe2\xe3\xef";

constexpr auto kTypographicQuotes = std::to_array<std::string_view>({"“", "”", "„", "‘", "’"});

// ECMA-48: a control sequence, a window's title or a choice of character set. It stays on its line.
std::size_t escape_size(std::string_view text) {
  constexpr std::size_t kLongestEscape = 512;
  text = text.substr(0, kLongestEscape);
  std::size_t last = 1;
  if (text.starts_with("\x1b[")) {
    last = text.find_first_not_of("0123456789;:?", 2);
  } else if (text.starts_with("\x1b]")) {
    last = text.find_first_of("\a\\\r\n");
  } else if (text.starts_with("\x1b(")) {
    last = 2;
  }
  if (last >= text.size()) {
    return text.size() < kLongestEscape ? text.size() : 1;
  }
  return text[last] == '\a' || (text[last] >= ' ' && text[last] <= '~') ? last + 1 : last;
}

// `$ cat a.csv`, `me@head:~$ `, `(venv) [root@head dir]# cat a.csv` or `PS C:\> type a.csv`.
bool is_shell_prompt(std::string_view line) {
  if (line == "$" || line.starts_with("$ ") || line.starts_with("PS C:\\")) {
    return true;
  }
  const std::string ended = std::string(line.substr(0, 256)) + ' ';
  const auto end = std::min({ended.find("$ "), ended.find("# "), ended.find("% ")});
  const auto prompt = std::string_view(ended).substr(0, end);
  return end != std::string::npos && prompt.find('@') != std::string::npos &&
         prompt.find_first_of(",;|\t\"") == std::string::npos &&
         prompt.find(": ") == std::string::npos && std::ranges::count(prompt, ' ') <= 3;
}

void blank_out(std::string& text, std::size_t from, std::size_t to) {
  text.replace(from, to - from, to - from, ' ');
}

void blank_quote_marks(std::string& text) {
  std::vector<std::size_t> marks;
  for (auto at = text.find_first_not_of(" \n"); at != std::string::npos;
       at = text.find_first_not_of(" \n", text.find('\n', at))) {
    if (text[at] != '>') {
      return;
    }
    marks.push_back(at);
  }
  for (const std::size_t mark : marks) {
    blank_out(text, mark, std::min(text.find_first_not_of("> ", mark), text.size()));
  }
}

void blank_frame(std::string& text) {
  const auto is_frame = [&](std::size_t from, std::size_t to) {
    const auto line = trim(std::string_view(text).substr(from, to - from));
    return is_shell_prompt(line) || is_code_fence(line);
  };
  const auto line_start = [&](std::size_t at) { return text.rfind('\n', at) + 1; };
  auto first = text.find_first_not_of(" \t\n");
  while (first != std::string::npos) {
    const auto end = std::min(text.find('\n', first), text.size());
    if (!is_frame(first, end)) {
      break;
    }
    blank_out(text, first, end);
    first = text.find_first_not_of(" \t\n", end);
  }
  if (first == std::string::npos) {
    return;
  }
  // A line that is indented further than the first belongs to a block of the text's own.
  const std::size_t indent = first - line_start(first);
  for (auto last = text.find_last_not_of(" \t\n"); line_start(last) > first;
       last = text.find_last_not_of(" \t\n", last)) {
    const auto start = line_start(last);
    if (text.find_first_not_of(' ', start) - start > indent || !is_frame(start, last + 1)) {
      break;
    }
    blank_out(text, start, last + 1);
  }
}

}  // namespace

std::optional<UnseenMark> unseen_mark_at(std::string_view text) {
  if (text.starts_with('\x1b')) {
    return UnseenMark{escape_size(text)};
  }
  for (const std::string_view space : kOddSpaces) {
    if (text.starts_with(space)) {
      return UnseenMark{space.size(), true};
    }
  }
  for (const std::string_view mark : kWidthless) {
    if (text.starts_with(mark)) {
      return UnseenMark{mark.size()};
    }
  }
  return std::nullopt;
}

std::string plain_characters(std::string text) {
  // In place, since a file may have hundreds of megabytes and no replacement is longer.
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t ordinary = std::strcspn(text.c_str() + at, kFirstBytesOfMarks);
    if (kept < at) {
      std::memmove(text.data() + kept, text.data() + at, ordinary);
    }
    kept += ordinary;
    at += ordinary;
    const auto rest = std::string_view(text).substr(at);
    if (const auto mark = unseen_mark_at(rest)) {
      at += mark->size;
      if (mark->is_space) {
        text[kept++] = ' ';
      }
    } else if (rest.starts_with('\r')) {
      // Text that is converted for Windows twice has two CRs before its LF.
      const bool precedes_line_end = rest.starts_with("\r\n") || rest.starts_with("\r\r\n");
      ++at;
      if (!precedes_line_end) {
        text[kept++] = '\n';
      }
    } else if (!rest.empty()) {
      text[kept++] = text[at++];
    }
  }
  text.resize(kept);
  return text;
}

std::string plain_paste(std::string text) {
  text = plain_characters(std::move(text));
  blank_quote_marks(text);
  blank_frame(text);
  return text;
}

std::string plain_text(const File& file) {
  require_utf8(file.content, {file.path, 1});
  return plain_paste(file.content);
}

std::string plain_dashes(std::string text) {
  if (text.find('\xe2') != std::string::npos) {
    for (const std::string_view dash : {"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"}) {
      text = replace_all(std::move(text), dash, "-");
    }
  }
  return text;
}

std::string plain_quotes(std::string text) {
  for (const std::string_view quote : kTypographicQuotes) {
    text = replace_all(std::move(text), quote, quote == "‘" || quote == "’" ? "'" : "\"");
  }
  return text;
}

bool starts_with_typographic_quote(std::string_view text) {
  return text.starts_with('\xe2') && starts_with_any(text, kTypographicQuotes);
}

std::string_view unquoted(std::string_view text) {
  if (text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0]) {
    return text.substr(1, text.size() - 2);
  }
  const std::size_t size = kTypographicQuotes[0].size();
  if (text.size() >= 2 * size && starts_with_typographic_quote(text) &&
      starts_with_typographic_quote(text.substr(text.size() - size))) {
    return text.substr(size, text.size() - 2 * size);
  }
  return text;
}

}  // namespace railfab
