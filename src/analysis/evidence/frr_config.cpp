#include "analysis/evidence/frr_config.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/evidence/log_line.h"
#include "core/plain_text.h"

namespace railfab {
namespace {

bool is_config_filler(Words words) {
  if (words.empty()) {
    return true;
  }
  const std::string_view first = words.front();
  const bool is_prompt = first.ends_with('#') || first.ends_with('$');
  return is_prompt || first.starts_with('!') || first.starts_with('#') || first == "end" ||
         first == "exit" || first.starts_with("exit-") || first == "Building" || first == "Current";
}

// Each line keeps a copy of its headings, so memory would grow with the square of the file.
void require_short_headings(const std::vector<std::string>& headings, const Position& where) {
  constexpr std::size_t kDeepestConfig = 32;
  constexpr std::size_t kMostHeadingBytes = 4096;
  std::size_t bytes = 0;
  for (const std::string& heading : headings) {
    bytes += heading.size();
  }
  if (headings.size() > kDeepestConfig || bytes > kMostHeadingBytes) {
    throw InputError(
        {"limit", where,
         fmt::format("this line stands under more than {} headings, or {} bytes of them",
                     kDeepestConfig, kMostHeadingBytes),
         "save the config again, with its own indentation"});
  }
}

}  // namespace

std::vector<ConfigLine> read_frr_config(const File& file) {
  const std::string config = plain_text(file);
  std::vector<ConfigLine> lines;
  std::vector<std::string> headings;
  std::vector<std::size_t> indents;
  std::string_view rest = config;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view raw = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), raw.size() + 1));
    const std::string plain = plain_line(raw);
    const std::vector<std::string_view> words = words_of(plain);
    if (is_config_filler(words)) {
      continue;
    }
    const std::size_t indent = plain.find_first_not_of(' ');
    while (!indents.empty() && indents.back() >= indent) {
      indents.pop_back();
      headings.pop_back();
    }
    require_short_headings(headings, {file.path, number});
    const std::string text = fmt::format("{}", fmt::join(words, " "));
    lines.push_back({{file.path, number, text}, headings, text});
    headings.push_back(text);
    indents.push_back(indent);
  }
  return lines;
}

}  // namespace railfab
