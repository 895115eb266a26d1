#include "front/report/csv_writer.h"

#include <algorithm>

#include "core/text.h"

namespace railfab {

void append_csv_row(std::string& csv, std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) {
    const bool formula =
        !cell.empty() && std::string_view("=+-@\t\r").find(cell[0]) != std::string::npos;
    const auto needs_quotes = [](char c) {
      return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';';
    };
    if (formula || std::ranges::any_of(cell, needs_quotes)) {
      csv += (formula ? "\"'" : "\"") + replace_all(std::string(cell), "\"", "\"\"") + '"';
    } else {
      csv += cell;
    }
    csv += ',';
  }
  csv.back() = '\n';
}

}  // namespace railfab
