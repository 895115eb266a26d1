// Names as people spell them: case, `-`, `_` and spaces do not matter, nor -ise against -ize.
#pragma once
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace railfab {

/// The form in which two spellings of one name are equal.
std::string canonical(std::string_view name);

/// The known name that is fewest edits away. `known` is not empty.
std::string nearest(std::string_view name, const std::vector<std::string>& known);

/// Whether one could be a slip for the other, or a short form of it.
bool is_near(std::string_view name, std::string_view known);

/// The index of the name that `text` spells; otherwise throws, offering the nearest.
std::size_t choose_index(const Text& text, std::string_view what,
                         const std::vector<std::string>& known);

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) {
    names.emplace_back(row.name);
  }
  return names;
}

/// The row of a table whose `name` the text spells.
template <class Table>
const auto& choose(const Text& text, std::string_view what, const Table& table) {
  return table[choose_index(text, what, names_in(table))];
}

template <class T>
struct Named {
  std::string_view name;
  T value;
};

/// The row of a table that holds `value`, which must be there.
template <class Table, class T>
const auto& row_of(const Table& table, T value) {
  return *std::ranges::find_if(table, [&](const auto& row) { return row.value == value; });
}

bool parse_switch(const Text& text, std::string_view what);

}  // namespace railfab
