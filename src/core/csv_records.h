#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv names it.

namespace railfab {

/// Splits text whose lines end in `\n` into records, and knows the line on which each began.
class CsvRecords {
 public:
  enum class Comments { skipped, read };

  /// A separator of spaces stands for that many or more, and knows no quotes.
  CsvRecords(std::string_view text, std::string_view separator,
             Comments comments = Comments::skipped);
  ~CsvRecords();

  /// Moves to the next record that is not blank, a comment or a rule such as `|---|---|`.
  bool next();
  const std::vector<std::string>& cells() const { return cells_; }
  int line() const { return first_line_; }
  bool quote_left_open() const { return quote_left_open_; }
  bool is_last() const { return rest_.empty(); }

 private:
  std::string_view take_line();
  void split_at_spaces(std::string_view line);
  void split_with_quotes(std::string_view line);

  std::unique_ptr<csv_parser> parser_;
  std::string_view rest_;
  std::string_view separator_;
  Comments comments_;
  std::vector<std::string> cells_;
  int lines_read_ = 0;
  int first_line_ = 0;
  bool quote_left_open_ = false;
};

/// Whether it starts with one, such as `#N/A`.
bool is_spreadsheet_error(std::string_view text);

}  // namespace railfab
