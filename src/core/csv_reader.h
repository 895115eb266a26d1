#pragma once
#include <functional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace railfab {

struct CsvColumn {
  /// The first is the documented name; the others are what people also call it.
  std::vector<std::string> names;
  bool required = true;
  /// For a required column: whether a row may leave its cell empty.
  bool may_be_empty = false;
  /// Whether its numbers may have a decimal comma, which `on_row` gets as a point.
  bool has_decimals = false;
};

/// Calls `on_row` with each row's cells in the order of `columns`; an absent optional cell is
/// empty. Takes tables as people save and paste them (docs/input.md): any common separator, a title
/// above the header, columns in any order, blank rows and `#` comments. Other columns are ignored
/// with a warning. A table of numbers may lack its header.
void read_csv(const File& file, const std::vector<CsvColumn>& columns, Warnings& warnings,
              const std::function<void(const std::vector<Text>&)>& on_row);

}  // namespace railfab
