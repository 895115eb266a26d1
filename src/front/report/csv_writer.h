#pragma once
#include <initializer_list>
#include <string>
#include <string_view>

namespace railfab {

/// Appends one row. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_row(std::string& csv, std::initializer_list<std::string_view> cells);

}  // namespace railfab
