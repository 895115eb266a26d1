#include "core/host_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "core/plain_text.h"
#include "core/quantity.h"
#include "core/text.h"
#include "core/text_match.h"

namespace railfab {
namespace {

constexpr std::size_t kLongestHostName = 63;

// Without the comments and `slots=8` of a host file, the brackets and quotes of a list in JSON or
// Python, and with the shell's `{1..4}` and Ansible's `[1:4]` as Slurm's ranges.
std::string in_slurm_form(const std::string& list) {
  std::string text;
  for (const std::string& line : split(plain_dashes(plain_paste(list)), '\n')) {
    for (const std::string& word : split(replace_all(line, "\t", " "), ' ')) {
      if (word.starts_with('#')) {
        break;
      }
      if (!word.empty() && !word.starts_with("slots=") && !word.starts_with("max_slots=")) {
        text += word + ' ';
      }
    }
  }
  text = std::string(trim(text));
  if (text.ends_with(']') && text.starts_with('[') &&
      text.find_first_of("\"'") == text.find_first_not_of(' ', 1)) {
    text = text.substr(1, text.size() - 2);
  }
  std::ranges::replace(text, '{', '[');
  std::ranges::replace(text, '}', ']');
  return text;
}

class HostListReader {
 public:
  HostListReader(const Text& list, std::size_t most) : list_(list), most_(most) {}

  std::vector<std::string> read() {
    constexpr std::string_view kSeparators = ", ";
    const std::string plain = in_slurm_form(list_.value);
    const std::string_view text = plain;
    std::size_t start = 0;
    bool in_brackets = false;
    for (std::size_t i = 0; i <= text.size(); ++i) {
      if (i == text.size() || (!in_brackets && kSeparators.find(text[i]) != std::string::npos)) {
        if (i > start) {
          expand("", unquoted(text.substr(start, i - start)));
        }
        start = i + 1;
      } else if (text[i] == '[' || text[i] == ']') {
        in_brackets = text[i] == '[';
      }
    }
    if (names_.empty()) {
      refuse("names no host");
    }
    return std::move(names_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError({.where = list_.where,
                      .cause = fmt::format("the host list {} {}", in_quotes(list_.value), problem),
                      .fix = "write it like gpu[001-032] or gpu001,gpu005"});
  }

  void expand(const std::string& done, std::string_view rest) {
    const auto open = rest.find('[');
    if (open == std::string_view::npos || done.size() > kLongestHostName) {
      add(done + std::string(rest));
      return;
    }
    const auto close = rest.find(']', open);
    if (close == std::string_view::npos) {
      refuse("has a [ that is not closed");
    }
    for (const auto& range : split(rest.substr(open + 1, close - open - 1), ',')) {
      const auto ends = split(replace_all(replace_all(range, "..", "-"), ":", "-"), '-');
      const auto first = number(ends.front());
      const auto last = number(ends.back());
      if (ends.size() > 2 || last < first) {
        refuse(fmt::format("has the range {}, which does not rise", in_quotes(range)));
      }
      for (auto n = first; n <= last; ++n) {
        expand(fmt::format("{}{}{:0{}}", done, rest.substr(0, open), n, ends.front().size()),
               rest.substr(close + 1));
      }
    }
  }

  std::int64_t number(const std::string& digits) const {
    if (digits.size() > 9 || !is_all_digits(digits)) {
      refuse(fmt::format("has {} where a number belongs", in_quotes(digits)));
    }
    return std::stoll(digits);
  }

  void add(std::string name) {
    require_host_name({name, list_.where});
    if (names_.size() == most_) {
      refuse("names more than " + counted(static_cast<std::int64_t>(most_), "host"));
    }
    if (!seen_.insert(to_lower(name)).second) {
      refuse(fmt::format("names {} twice", name));
    }
    names_.push_back(std::move(name));
  }

  const Text& list_;
  std::size_t most_;
  std::vector<std::string> names_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

void require_host_name(const Text& name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  const std::string& text = name.value;
  if (text.empty() || text.size() > kLongestHostName || !std::ranges::all_of(text, allowed) ||
      std::isalnum(static_cast<unsigned char>(text[0])) == 0) {
    throw InputError({.where = name.where,
                      .cause = in_quotes(text) + " is not a host name",
                      .fix = "use up to 63 letters, digits, '-', '_' and '.', starting with a "
                             "letter or digit"});
  }
}

std::vector<std::string> expand_host_list(const Text& list, std::size_t most) {
  return HostListReader(list, most).read();
}

}  // namespace railfab
