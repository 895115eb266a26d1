#include "core/csv_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "core/csv_records.h"
#include "core/digit_groups.h"
#include "core/plain_text.h"
#include "core/spelling.h"

namespace railfab {
namespace {

using Cells = std::vector<std::string>;

constexpr int kLinesBeforeHeader = 50;
constexpr std::size_t kMostColumnsNamed = 20;
constexpr std::size_t kAbsent = SIZE_MAX;

struct Header {
  std::string_view separator;
  /// 0 when the table has no header.
  int line;
  Cells titles;
  /// For each wanted column, where it is in a record.
  std::vector<std::size_t> places;
  /// The cells of a whole row.
  std::size_t width = titles.size();
};

// "Start (us)" is start_us.
std::string title_form(std::string_view title) {
  std::string form =
      canonical(replace_all(replace_all(std::string(unquoted(title)), "µ", "u"), "μ", "u"));
  std::erase_if(form, [](char c) { return std::string_view("()[]*`\n").find(c) != kAbsent; });
  return form;
}

bool starts_with_digit(const std::string& cell) { return cell[0] >= '0' && cell[0] <= '9'; }

// Without the quotes that are not CSV's own, and the formula ="..." that keeps a cell text.
std::string_view bare_cell(std::string_view cell) {
  if (cell.starts_with("=\"") && cell.size() > 2 && cell.ends_with('"')) {
    return trim(unquoted(cell.substr(1)));
  }
  return cell.starts_with('"') ? cell : trim(unquoted(cell));
}

class TableReader {
 public:
  TableReader(const File& file, const std::vector<CsvColumn>& columns, Warnings& warnings)
      : path_(file.path), text_(plain_text(file)), columns_(columns), warnings_(warnings) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      for (const std::string& name : columns[index].names) {
        column_by_title_.emplace(title_form(name), index);
      }
    }
  }

  void read(const std::function<void(const std::vector<Text>&)>& on_row) {
    take_header(first_header());
    const int first_line = header_.line + 1;
    std::vector<Text> row(columns_.size(), {.where = {path_}});
    for (CsvRecords records(text_, header_.separator); records.next();) {
      if (records.line() < first_line || records.cells() == header_.titles) {
        continue;
      }
      // Tables that are joined into one file may order their columns differently.
      if (auto next = starts_with_digit(records.cells().front())
                          ? std::nullopt
                          : header_at(records, header_.separator)) {
        take_header(*std::move(next));
        continue;
      }
      check_shape(records);
      for (std::size_t index = 0; index < columns_.size(); ++index) {
        const std::size_t place = header_.places[index];
        row[index].value = place < records.cells().size() ? bare_cell(records.cells()[place]) : "";
        row[index].where.line = records.line();
        check_cell(columns_[index], row[index]);
      }
      on_row(row);
    }
  }

 private:
  [[noreturn]] void refuse(int line, std::string cause, std::string fix) const {
    throw InputError({"syntax", {path_, line}, std::move(cause), std::move(fix)});
  }

  std::optional<Header> header_at(const CsvRecords& records, std::string_view separator) const {
    std::vector<std::size_t> places(columns_.size(), kAbsent);
    for (std::size_t place = records.cells().size(); place-- > 0;) {
      const auto known = column_by_title_.find(title_form(records.cells()[place]));
      if (known != column_by_title_.end()) {
        places[known->second] = place;
      }
    }
    if (std::ranges::count(places, kAbsent) == std::ssize(places)) {
      return std::nullopt;
    }
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].required && places[index] == kAbsent) {
        return std::nullopt;
      }
    }
    return Header{separator, records.line(), records.cells(), std::move(places)};
  }

  std::optional<Header> written_header(std::string_view separator,
                                       CsvRecords::Comments comments) const {
    for (CsvRecords records(text_, separator, comments);
         records.next() && records.line() <= kLinesBeforeHeader;) {
      if (auto header = header_at(records, separator)) {
        return header;
      }
    }
    return std::nullopt;
  }

  std::optional<Header> assumed_header(std::string_view separator) const {
    CsvRecords records(text_, separator);
    if (!records.next()) {
      return std::nullopt;
    }
    const Cells& cells = records.cells();
    const auto numbers = std::ranges::count_if(cells, starts_with_digit);
    if (numbers < std::ranges::count(columns_, true, &CsvColumn::required) ||
        numbers + std::ranges::count(cells, "") < std::ssize(cells)) {
      return std::nullopt;
    }
    Header header{separator, 0, {}, {}, std::min(cells.size(), columns_.size())};
    for (const auto& column : columns_) {
      header.places.push_back(header.titles.size());
      header.titles.push_back(column.names.front());
    }
    return header;
  }

  std::optional<Header> header_with(std::initializer_list<std::string_view> separators) const {
    // NumPy writes its header as a comment, and a column of row numbers may be titled '#'.
    for (const auto comments : {CsvRecords::Comments::skipped, CsvRecords::Comments::read}) {
      for (const std::string_view separator : separators) {
        if (auto header = written_header(separator, comments)) {
          return header;
        }
      }
    }
    for (const std::string_view separator : separators) {
      if (auto header = assumed_header(separator)) {
        return header;
      }
    }
    return std::nullopt;
  }

  Header first_header() const {
    if (auto header = header_with({",", ";", "\t", "|"})) {
      return *std::move(header);
    }
    if (auto header = header_with({" ", "  "})) {
      return *std::move(header);
    }
    std::vector<std::string> required;
    for (const auto& column : columns_) {
      if (column.required) {
        required.push_back(column.names.front());
      }
    }
    throw InputError(
        {.code = "missing_column",
         .where = {path_, 1},
         .cause = fmt::format("no row names the columns {}", fmt::join(required, ", ")),
         .fix = fmt::format("start the file with {}", fmt::join(required, ","))});
  }

  void take_header(Header header) {
    header_ = std::move(header);
    std::vector<std::string> ignored;
    for (std::size_t place = 0; place < header_.titles.size(); ++place) {
      const auto& title = header_.titles[place];
      if (title.empty() || std::ranges::count(header_.places, place) > 0) {
        continue;
      }
      if (column_by_title_.contains(title_form(title))) {
        throw InputError({.code = "repeated_column",
                          .where = {path_, header_.line},
                          .cause = fmt::format("the column {} repeats another", in_quotes(title)),
                          .fix = "remove or rename one of the two"});
      }
      ignored.push_back(in_quotes(title));
    }
    if (ignored.size() > kMostColumnsNamed) {
      const std::size_t others = ignored.size() - kMostColumnsNamed;
      ignored.resize(kMostColumnsNamed);
      ignored.push_back(fmt::format("and {} more", others));
    }
    if (!ignored.empty()) {
      warnings_.push_back({.code = "ignored_column",
                           .where = {path_, header_.line},
                           .cause = fmt::format("columns ignored: {}", fmt::join(ignored, ", "))});
    }
  }

  void check_shape(const CsvRecords& records) {
    const Cells& cells = records.cells();
    if (records.quote_left_open()) {
      refuse(records.line(), "a quote opens here and never closes", "close it, or remove it");
    }
    if (header_.separator.front() == ' ' && cells.size() != header_.width) {
      refuse(records.line(),
             fmt::format("spaces split this row into {}, and the first into {}",
                         counted(std::ssize(cells), "cell"), header_.width),
             "separate the cells with commas");
    }
    for (auto place = header_.titles.size(); place < cells.size(); ++place) {
      if (!cells[place].empty()) {
        refuse(records.line(), "this row has more cells than the header",
               "remove the extra cells, or put a value that holds the separator in quotes");
      }
    }
    if (records.is_last() && !text_.ends_with('\n') && cells.size() < fewest_cells_) {
      warnings_.push_back({"unended_line",
                           {path_, records.line()},
                           "the last row has no line end, and fewer cells than any other",
                           "check that the file is not cut short"});
    }
    fewest_cells_ = has_rows_ ? std::min(fewest_cells_, cells.size()) : cells.size();
    has_rows_ = true;
  }

  void check_cell(const CsvColumn& column, Text& cell) const {
    const std::string& name = column.names.front();
    const auto refuse_cell = [&](std::string_view problem, std::string fix) {
      refuse(cell.where.line, fmt::format("{} is {}, {}", name, in_quotes(cell.value), problem),
             std::move(fix));
    };
    if (column.required && cell.value.empty() && !column.may_be_empty) {
      refuse(cell.where.line, "this row has no " + name, "fill it in, or remove the row");
    }
    if (column.required && is_spreadsheet_error(cell.value)) {
      refuse_cell("which is a spreadsheet's error", "correct the formula");
    }
    if (column.required && starts_with_typographic_quote(cell.value)) {
      refuse_cell("whose typographic quote is not closed", "use plain quotes (\"), or none");
    }
    // Spreadsheets separate cells by something else where the comma marks decimals.
    if (column.has_decimals && header_.separator != ",") {
      if (mark_is_ambiguous(cell.value, ',')) {
        refuse_cell("whose comma may mark decimals or thousands", "write it like 1500 or 1.5");
      }
      cell.value = with_decimal_point(cell.value);
    }
  }

  const std::string& path_;
  const std::string text_;
  const std::vector<CsvColumn>& columns_;
  Warnings& warnings_;
  std::map<std::string, std::size_t> column_by_title_;
  Header header_{};
  bool has_rows_ = false;
  std::size_t fewest_cells_ = 0;
};

}  // namespace

void read_csv(const File& file, const std::vector<CsvColumn>& columns, Warnings& warnings,
              const std::function<void(const std::vector<Text>&)>& on_row) {
  TableReader(file, columns, warnings).read(on_row);
}

}  // namespace railfab
