#include "core/spelling.h"

#include <fmt/core.h>

#include <array>
#include <numeric>

#include "core/plain_text.h"
#include "core/short_names.h"
#include "core/text.h"

namespace railfab {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const auto replaced = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// An abbreviation or a longer form is nearer than its count of edits says.
std::size_t weighted_distance(const std::string& wanted, const std::string& form) {
  const bool related =
      form.find(wanted) != std::string::npos || wanted.find(form) != std::string::npos;
  return edit_distance(wanted, form) * (related ? 1 : 4);
}

}  // namespace

std::string canonical(std::string_view name) {
  std::string form = replace_all(plain_dashes(to_lower(trim(name))), "ised", "ized");
  std::erase_if(form, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return form;
}

std::string nearest(std::string_view name, const std::vector<std::string>& known) {
  const std::string wanted = canonical(name.substr(0, 100));
  // So that leaf1 is nearer to leaf01 than to leaf10.
  const std::string unpadded = without_padding(wanted);
  return *std::ranges::min_element(known, {}, [&](const std::string& candidate) {
    const std::string form = canonical(candidate);
    return std::pair{without_padding(form) != unpadded, weighted_distance(wanted, form)};
  });
}

bool is_near(std::string_view name, std::string_view known) {
  return weighted_distance(canonical(name.substr(0, 100)), canonical(known)) <= 2 * known.size();
}

std::size_t choose_index(const Text& text, std::string_view what,
                         const std::vector<std::string>& known) {
  const auto match = std::ranges::find(known, canonical(text.value), canonical);
  if (match != known.end()) {
    return match - known.begin();
  }
  std::string fix = "use " + alternatives(known);
  if (known.size() > 2) {
    fix += fmt::format("; the nearest is {}", nearest(text.value, known));
  }
  throw InputError({.where = text.where,
                    .cause = fmt::format("{} cannot be {}", what, in_quotes(text.value)),
                    .fix = fix});
}

bool parse_switch(const Text& text, std::string_view what) {
  const std::string word = canonical(text.value);
  if (word == "true" || word == "yes" || word == "1") {
    return true;
  }
  if (word == "false" || word == "no" || word == "0") {
    return false;
  }
  return choose_index(text, what, {"on", "off"}) == 0;
}

}  // namespace railfab
