#include "analysis/evidence/log_line.h"

#include <algorithm>
#include <charconv>

#include "core/plain_text.h"

namespace railfab {
namespace {

std::size_t blank_length(std::string_view text) {
  if (text.front() == '[') {
    const auto end = text.find_first_not_of("0123456789,", 1);
    if (end == kNotFound || end == 1 || text[end] != ']') {
      return 0;
    }
    constexpr std::string_view kStream = "<stdout>:";
    const auto rest = text.substr(end + 1);
    return end + 1 +
           (rest.starts_with(kStream) || rest.starts_with("<stderr>:") ? kStream.size() : 0);
  }
  return static_cast<unsigned char>(text.front()) < ' ' ? 1 : 0;
}

template <class Number>
std::optional<Number> unsigned_in(std::string_view word) {
  if (word.empty() || word.front() < '0' || word.front() > '9') {
    return std::nullopt;
  }
  Number number{};
  const char* const first = word.data();
  const auto [end, error] = std::from_chars(first, first + word.size(), number);
  return error == std::errc() && end == first + word.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string plain_line(std::string_view line) {
  std::string plain;
  plain.reserve(line.size());
  while (!line.empty()) {
    const bool is_ordinary = line.front() >= ' ' && line.front() <= '~';
    if (const auto mark = is_ordinary ? std::nullopt : unseen_mark_at(line)) {
      plain.append(mark->is_space ? 1 : 0, ' ');
      line.remove_prefix(mark->size);
      continue;
    }
    const auto blank = blank_length(line);
    plain += blank > 0 ? ' ' : line.front();
    line.remove_prefix(std::max<std::size_t>(blank, 1));
  }
  return plain;
}

std::vector<std::string_view> words_of(std::string_view plain) {
  std::vector<std::string_view> words;
  split_words(plain, words);
  return words;
}

std::string shortened(std::string_view text) {
  constexpr std::size_t kLongestQuote = 300;
  std::size_t end = std::min(text.size(), kLongestQuote);
  // Not inside a character of several bytes.
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) {
    --end;
  }
  return std::string(text.substr(0, end));
}

void split_words(std::string_view plain, std::vector<std::string_view>& words) {
  words.clear();
  for (auto start = plain.find_first_not_of(' '); start != kNotFound;) {
    const auto end = plain.find(' ', start);
    words.push_back(plain.substr(start, end - start));
    start = plain.find_first_not_of(' ', end);
  }
}

std::optional<Words> words_after(Words words, std::initializer_list<std::string_view> phrase) {
  const auto found = std::ranges::search(words, phrase);
  if (found.empty()) {
    return std::nullopt;
  }
  return Words(found.end(), words.end());
}

std::string_view word_after(Words words, std::initializer_list<std::string_view> phrase) {
  const auto rest = words_after(words, phrase);
  return rest && !rest->empty() ? rest->front() : std::string_view();
}

std::optional<double> number_in(std::string_view word) { return unsigned_in<double>(word); }

std::optional<std::int64_t> whole_number_in(std::string_view word) {
  return unsigned_in<std::int64_t>(word);
}

}  // namespace railfab
