#include "core/csv_reader.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/spelling.h"

namespace railfab {
namespace {

using Cells = std::vector<std::string>;

constexpr int kLinesBeforeHeader = 50;
constexpr std::size_t kAbsent = SIZE_MAX;

// A spreadsheet's error in the first cell starts with '#' too, and skipping it would lose a row.
bool holds_record(std::string_view line) {
  if (!line.starts_with('#')) {
    return !line.empty() && !is_code_fence(line);
  }
  constexpr auto kErrors = std::to_array<std::string_view>(
      {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!"});
  return std::ranges::any_of(kErrors, [&](auto error) { return line.starts_with(error); });
}

/// Splits text into records with libcsv, and knows the line on which each began.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter) : rest_(text) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, delimiter);
  }
  ~RecordReader() { csv_free(&parser_); }
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  /// Moves to the next record that is neither blank nor a comment.
  bool next() {
    while (!rest_.empty()) {
      read_record();
      if (std::ranges::any_of(cells_, [](const auto& cell) { return !cell.empty(); })) {
        return true;
      }
    }
    return false;
  }
  const Cells& cells() const { return cells_; }
  int line() const { return first_line_; }
  /// The latest comment, without its '#'.
  std::string_view comment() const { return comment_; }
  bool quote_left_open() const { return quote_left_open_; }

 private:
  std::string_view take_line() {
    const auto is_end = [](char c) { return c == '\r' || c == '\n'; };
    const std::string_view line(rest_.begin(), std::ranges::find_if(rest_, is_end));
    rest_.remove_prefix(line.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    ++lines_read_;
    return line;
  }

  void read_record() {
    const auto on_cell = [](void* data, std::size_t size, void* self) {
      static_cast<RecordReader*>(self)->cells_.emplace_back(
          trim({static_cast<const char*>(data), size}));
    };
    const auto on_end = [](int /*terminator*/, void* self) {
      static_cast<RecordReader*>(self)->quote_left_open_ = false;
    };
    cells_.clear();
    auto line = take_line();
    first_line_ = lines_read_;
    quote_left_open_ = holds_record(trim(line));
    if (!quote_left_open_ && trim(line).starts_with('#')) {
      comment_ = trim(line).substr(1);
    }
    while (quote_left_open_) {
      csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this);
      csv_parse(&parser_, "\n", 1, on_cell, on_end, this);
      if (quote_left_open_ && rest_.empty()) {
        cells_.emplace_back("\"");
        return;
      }
      line = quote_left_open_ ? take_line() : "";
    }
  }

  csv_parser parser_{};
  std::string_view rest_;
  std::string_view comment_;
  Cells cells_;
  int lines_read_ = 0;
  int first_line_ = 0;
  bool quote_left_open_ = false;
};

struct Header {
  char delimiter;
  /// 0 when the table has no header.
  int line;
  Cells titles;
  /// For each wanted column, where it is in a record.
  std::vector<std::size_t> places;
};

// "Start (us)" is start_us.
std::string title_form(std::string_view title) {
  std::string form = canonical(replace_all(std::string(title), "µ", "u"));
  std::erase_if(form, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
  return form;
}

bool is_title_of(const CsvColumn& column, std::string_view title) {
  return std::ranges::find(column.names, title_form(title), title_form) != column.names.end();
}

std::optional<Header> find_header(std::string_view text, char delimiter,
                                  const std::vector<CsvColumn>& columns) {
  RecordReader records(text, delimiter);
  while (records.next() && records.line() <= kLinesBeforeHeader) {
    Header header{delimiter, records.line(), records.cells(), {}};
    bool complete = true;
    for (const auto& column : columns) {
      const auto title = std::ranges::find_if(
          header.titles, [&](const auto& cell) { return is_title_of(column, cell); });
      const bool found = title != header.titles.end();
      header.places.push_back(found ? title - header.titles.begin() : kAbsent);
      complete = complete && (found || !column.required);
    }
    if (complete) {
      return header;
    }
  }
  return std::nullopt;
}

std::optional<Header> assume_header(std::string_view text, char delimiter,
                                    const std::vector<CsvColumn>& columns) {
  RecordReader records(text, delimiter);
  const auto is_numeric = [](const auto& cell) { return cell[0] >= '0' && cell[0] <= '9'; };
  if (!records.next() || !std::ranges::all_of(records.cells(), is_numeric) ||
      std::ssize(records.cells()) < std::ranges::count(columns, true, &CsvColumn::required)) {
    return std::nullopt;
  }
  // NumPy writes its header as a comment.
  if (auto commented = find_header(records.comment(), delimiter, columns)) {
    commented->line = records.line() - 1;
    return commented;
  }
  Header header{delimiter, 0, {}, {}};
  for (const auto& column : columns) {
    header.places.push_back(header.titles.size());
    header.titles.push_back(column.names.front());
  }
  return header;
}

Header require_header(const File& file, std::string_view text,
                      const std::vector<CsvColumn>& columns) {
  for (const auto locate : {find_header, assume_header}) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (auto header = locate(text, delimiter, columns)) {
        return *std::move(header);
      }
    }
  }
  std::vector<std::string> required;
  for (const auto& column : columns) {
    if (column.required) {
      required.push_back(column.names.front());
    }
  }
  throw InputError({.code = "missing_column",
                    .where = {file.path, 1},
                    .cause = fmt::format("no row names the columns {}", fmt::join(required, ", ")),
                    .fix = fmt::format("start the file with {}", fmt::join(required, ","))});
}

void check_other_titles(const File& file, const Header& header,
                        const std::vector<CsvColumn>& columns, Warnings& warnings) {
  std::vector<std::string> ignored;
  for (std::size_t place = 0; place < header.titles.size(); ++place) {
    const auto& title = header.titles[place];
    if (title.empty() || std::ranges::find(header.places, place) != header.places.end()) {
      continue;
    }
    if (std::ranges::any_of(columns, [&](const auto& c) { return is_title_of(c, title); })) {
      throw InputError({.code = "repeated_column",
                        .where = {file.path, header.line},
                        .cause = fmt::format("the column {} repeats another", in_quotes(title)),
                        .fix = "remove or rename one of the two"});
    }
    ignored.push_back(in_quotes(title));
  }
  if (!ignored.empty()) {
    warnings.push_back({.code = "ignored_column",
                        .where = {file.path, header.line},
                        .cause = fmt::format("columns ignored: {}", fmt::join(ignored, ", "))});
  }
}

}  // namespace

void read_csv(const File& file, const std::vector<CsvColumn>& columns, Warnings& warnings,
              const std::function<void(const std::vector<Text>&)>& on_row) {
  std::string_view text = file.content;
  require_utf8(text, {file.path, 1});
  text.remove_prefix(text.starts_with("\ufeff") ? 3 : 0);
  const Header header = require_header(file, text, columns);
  check_other_titles(file, header, columns, warnings);

  std::vector<Text> row(columns.size(), {.where = {file.path}});
  for (RecordReader records(text, header.delimiter); records.next();) {
    const Cells& cells = records.cells();
    if (records.line() <= header.line || cells == header.titles) {
      continue;
    }
    const auto refuse = [&](std::string cause, std::string fix) {
      throw InputError({"syntax", {file.path, records.line()}, std::move(cause), std::move(fix)});
    };
    if (records.quote_left_open()) {
      refuse("a quote opens here and never closes", "close it, or remove it");
    }
    for (auto place = header.titles.size(); place < cells.size(); ++place) {
      if (!cells[place].empty()) {
        refuse("this row has more cells than the header",
               "remove the extra cells, or put a value that holds the separator in quotes");
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      row[i].value = header.places[i] < cells.size() ? cells[header.places[i]] : std::string_view{};
      row[i].where.line = records.line();
      if (row[i].value.empty() && columns[i].required && !columns[i].may_be_empty) {
        refuse("this row has no " + columns[i].names.front(), "fill it in, or remove the row");
      }
    }
    on_row(row);
  }
}

}  // namespace railfab
