#include "analysis/evidence/json_tree.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/evidence/log_line.h"
#include "core/plain_text.h"

namespace railfab {
namespace {

// Far beyond any tool's output, and well within the stack.
constexpr std::size_t kDeepestJson = 64;

[[noreturn]] void refuse_json(Position where, std::string cause) {
  throw InputError({.code = "bad_evidence",
                    .where = std::move(where),
                    .cause = std::move(cause),
                    .fix = "save the tool's whole output again, unedited and without a pager"});
}

struct TextCursor {
  std::string_view file;
  std::string_view rest;
  int line = 1;
  /// Of the last character that was not white space, since the parser looks ahead after a number.
  int token_line = 1;

  void advance() {
    if (rest.front() == '\n') {
      ++line;
    } else if (rest.front() > ' ') {
      token_line = line;
    }
    rest.remove_prefix(1);
  }
};

/// The library tells no positions, so its input does.
struct CursorIterator {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  TextCursor* cursor;

  char operator*() const { return cursor->rest.front(); }
  CursorIterator& operator++() {
    cursor->advance();
    return *this;
  }
  bool operator==(const CursorIterator& /*end*/) const { return cursor->rest.empty(); }
};

class TreeBuilder {
 public:
  explicit TreeBuilder(const TextCursor& cursor) : cursor_(cursor) {}

  JsonNode take() { return std::move(open_.front().items.front()); }

  bool null() { return leaf(""); }
  bool boolean(bool value) { return leaf(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return leaf(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return leaf(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return leaf(text); }
  bool string(const std::string& text) { return leaf(text); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return leaf(""); }
  bool key(const std::string& name) {
    key_ = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) {
    open_.push_back(
        {.file = cursor_.file, .line = cursor_.token_line, .key = std::exchange(key_, {})});
    return open_.size() <= kDeepestJson;
  }
  bool end_object() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }
  bool start_array(std::size_t size) { return start_object(size); }
  bool end_array() { return end_object(); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    has_stray_mark = std::string_view(error.what()).find("- unexpected '") != kNotFound;
    return false;
  }

  /// Such as the brace after a last comma, which is no sign of a cut though the text ends there.
  bool has_stray_mark = false;

 private:
  bool leaf(std::string text) {
    open_.back().items.push_back({.file = cursor_.file,
                                  .line = cursor_.token_line,
                                  .key = std::exchange(key_, {}),
                                  .text = std::move(text)});
    return true;
  }

  const TextCursor& cursor_;
  std::vector<JsonNode> open_{1};
  std::string key_;
};

// A prompt may start with a bracket too, as in `[root@leaf01 ~]#`.
bool starts_document(std::string_view text) {
  const std::size_t next = text.find_first_not_of(" \t\r\n", 1);
  return text.starts_with('{') ||
         (text.starts_with('[') &&
          (next == std::string_view::npos || text[next] == '{' || text[next] == ']'));
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view name) const {
  static const JsonNode kMissing;
  const auto found = std::ranges::find(items, name, &JsonNode::key);
  return found == items.end() ? kMissing : *found;
}

bool JsonNode::lists(std::string_view item) const {
  return std::ranges::find(items, item, &JsonNode::text) != items.end();
}

std::int64_t JsonNode::whole_or(std::int64_t fallback, std::int64_t most) const {
  if (line == 0) {
    return fallback;
  }
  const auto whole = whole_number_in(text);
  if (!whole || *whole > most) {
    refuse_json({std::string(file), line},
                in_quotes(text) + " is not a whole number up to " + with_commas(most));
  }
  return *whole;
}

std::vector<JsonNode> read_json_documents(const File& file) {
  return read_json_documents(file.path, plain_text(file), 1);
}

std::vector<JsonNode> read_json_documents(const std::string& path, std::string_view text,
                                          int first_line) {
  std::vector<JsonNode> documents;
  TextCursor cursor{path, text, first_line, first_line};
  for (bool is_line_start = true; !cursor.rest.empty();) {
    // A terminal's scrollback may begin in the middle of a document.
    if (is_line_start && (cursor.rest.starts_with('"') || cursor.rest.starts_with('}'))) {
      refuse_json({path, cursor.line}, "the JSON lacks its start");
    }
    if (!is_line_start || !starts_document(cursor.rest)) {
      const char next = cursor.rest.front();
      is_line_start = next == '\n' || (is_line_start && next <= ' ');
      cursor.advance();
      continue;
    }
    TreeBuilder builder(cursor);
    if (!nlohmann::json::sax_parse(CursorIterator{&cursor}, CursorIterator{&cursor}, &builder,
                                   nlohmann::json::input_format_t::json, /*strict=*/false)) {
      refuse_json({path, cursor.token_line}, cursor.rest.empty() && !builder.has_stray_mark
                                                 ? "the JSON is cut short"
                                                 : "this is not JSON");
    }
    if (cursor.rest.starts_with(',')) {
      refuse_json({path, cursor.token_line}, "the JSON lacks its start");
    }
    documents.push_back(builder.take());
  }
  return documents;
}

DualPrefix route_prefix(const std::string& text, const Position& where) {
  const bool is_bare = text.find('/') == std::string::npos;
  const DualPrefix prefix{parse_ipv4_prefix(is_bare ? text + "/32" : text),
                          parse_ipv6_prefix(is_bare ? text + "/128" : text)};
  if (!prefix.ipv4 && !prefix.ipv6) {
    refuse_json(where, in_quotes(text) + " is not an IPv4 or IPv6 prefix");
  }
  return prefix;
}

}  // namespace railfab
