#include "core/csv_records.h"

#include <csv.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/text_match.h"

namespace railfab {
namespace {

bool is_table_rule(std::string_view line) {
  return line.find_first_not_of("-=+:| \t") == std::string_view::npos &&
         line.find_first_of("-=") != std::string_view::npos;
}

}  // namespace

CsvRecords::CsvRecords(std::string_view text, std::string_view separator, Comments comments)
    : parser_(std::make_unique<csv_parser>()),
      rest_(text),
      separator_(separator),
      comments_(comments) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator.front());
}

CsvRecords::~CsvRecords() { csv_free(parser_.get()); }

bool CsvRecords::next() {
  while (!rest_.empty()) {
    cells_.clear();
    std::string_view line = take_line();
    first_line_ = lines_read_;
    const std::string_view body = trim(line);
    // A spreadsheet's error in the first cell starts with '#' too, and skipping it would lose a
    // row.
    if (body.starts_with('#') && !is_spreadsheet_error(body)) {
      line = comments_ == Comments::read ? body.substr(1) : "";
    }
    if (trim(line).empty() || is_code_fence(body) || is_table_rule(body)) {
      continue;
    }
    if (separator_.front() == ' ') {
      split_at_spaces(line);
    } else {
      split_with_quotes(line);
    }
    if (std::ranges::any_of(cells_, [](const auto& cell) { return !cell.empty(); })) {
      return true;
    }
  }
  return false;
}

std::string_view CsvRecords::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
  ++lines_read_;
  return line;
}

void CsvRecords::split_at_spaces(std::string_view line) {
  for (line = trim(line); !line.empty();) {
    const std::string_view cell = line.substr(0, line.find(separator_));
    cells_.emplace_back(trim(cell));
    line = trim(line.substr(cell.size()));
  }
}

void CsvRecords::split_with_quotes(std::string_view line) {
  const auto on_cell = [](void* data, std::size_t size, void* self) {
    static_cast<CsvRecords*>(self)->cells_.emplace_back(
        trim({static_cast<const char*>(data), size}));
  };
  const auto on_end = [](int /*terminator*/, void* self) {
    static_cast<CsvRecords*>(self)->quote_left_open_ = false;
  };
  for (quote_left_open_ = true;; line = take_line()) {
    csv_parse(parser_.get(), line.data(), line.size(), on_cell, on_end, this);
    csv_parse(parser_.get(), "\n", 1, on_cell, on_end, this);
    if (!quote_left_open_) {
      return;
    }
    if (rest_.empty()) {
      cells_.emplace_back("\"");
      return;
    }
  }
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr auto kErrors = std::to_array<std::string_view>(
      {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!"});
  return text.starts_with('#') && starts_with_any(text, kErrors);
}

}  // namespace railfab
