#pragma once
#include <memory>

#include "analysis/evidence/document.h"
#include "analysis/evidence/json_tree.h"
#include "analysis/evidence/log_line.h"

namespace railfab {

/// A line without colours, timestamps or launchers' prefixes. It has at least one word, or none if
/// it is blank.
struct TextLine {
  int number = 0;
  /// With its indentation, and tabs as spaces.
  std::string_view text;
  Words words;
  /// In seconds, if the line began with one such as `[1767160000.25]`.
  std::optional<double> stamp;
  /// Whether the file ends in it. It may then be cut short, or only pasted without its line end.
  bool is_unended = false;

  bool starts(std::initializer_list<std::string_view> phrase) const {
    return words.size() >= phrase.size() && std::equal(phrase.begin(), phrase.end(), words.begin());
  }
  /// Empty beyond the last.
  std::string_view word(std::size_t index) const {
    return index < words.size() ? words[index] : std::string_view();
  }
  /// From that word to the last.
  std::string_view from(std::size_t index) const;
  Excerpt excerpt() const;
};

/// What a reader made of a line. Only a foreign one is offered to the other readers.
enum class Reading { foreign, passed, kept };

/// Lives for the output of one command on one host.
class ToolReader {
 public:
  struct Context {
    const Origin& origin;
    std::vector<Document>& documents;
  };

  explicit ToolReader(const Context& context) : context_(context) {}
  virtual ~ToolReader() = default;

  /// Blank lines go to `read_blank` instead.
  virtual Reading read(const TextLine& /*line*/) { return Reading::foreign; }
  virtual void read_blank() {}
  /// Returns whether the JSON is its tool's, and may then take it.
  virtual bool read_json(JsonNode& /*json*/) { return false; }
  /// Whether an unended line shows that nothing of worth is cut off it.
  virtual bool is_whole(const TextLine& /*line*/) const { return false; }
  /// Hands over the document that is open, if any.
  void close();
  bool is_open() const { return document_ != nullptr; }
  /// In the open document, that an unended line may be cut short.
  void note_unended(int line);

 protected:
  const Origin& origin() const { return context_.origin; }

  bool is_open(std::string_view kind) const { return document_ && document_->kind == kind; }
  Quote quote(const TextLine& line) const { return origin().quote(line.excerpt()); }
  void note(const char* code, int line, std::string cause, std::string fix = "");
  /// That the output ends, or a line breaks off, before `missing`.
  void note_cut(int line, std::string_view missing);
  /// The command's word after one of `flags`, or empty.
  std::string argument_after(std::initializer_list<std::string_view> flags) const;

  Context context_;
  /// On the heap, since each of thousands of hosts has a reader for every tool.
  std::unique_ptr<Document> document_;

 private:
  /// Last checks. Returns whether the document holds anything.
  virtual bool complete() { return true; }
};

template <class Body>
class ReaderOf : public ToolReader {
 public:
  using ToolReader::ToolReader;

 protected:
  Body& open(std::string_view kind, int line) {
    close();
    document_ =
        std::make_unique<Document>(Document{.kind = kind, .origin = origin(), .body = Body{}});
    document_->origin.where.line = line;
    return body();
  }
  Body& open_unless_open(std::string_view kind, int line) {
    return is_open(kind) ? body() : open(kind, line);
  }
  Body& body() { return std::get<Body>(document_->body); }
};

using MakeReader = std::unique_ptr<ToolReader>(const ToolReader::Context& context);

MakeReader make_lspci_reader, make_pci_tree_reader, make_nccl_xml_reader, make_gpu_matrix_reader,
    make_numa_reader, make_host_facts_reader, make_hca_reader, make_interface_reader,
    make_gid_reader, make_ib_topology_reader, make_ethtool_counter_reader, make_rdma_counter_reader,
    make_sonic_counter_reader, make_qos_reader, make_mlxlink_reader, make_perftest_reader,
    make_summary_reader, make_nccl_json_reader, make_heartbeat_reader, make_lldp_reader,
    make_session_reader, make_route_reader, make_state_json_reader, make_running_config_reader,
    make_config_db_reader;

/// `key: value`, split at the first colon and trimmed.
struct KeyValue {
  std::string_view key;
  std::string_view value;
};
std::optional<KeyValue> key_and_value(std::string_view text);

std::string_view without_suffix(std::string_view word, std::string_view suffix);
/// The digits that the text starts with, if they fit.
std::optional<int> leading_integer(std::string_view text);
std::optional<double> leading_number(std::string_view text);
std::optional<double> signed_number_in(std::string_view word);
/// 0 unless it is a plausible speed.
BitRate rate_of_gbps(double count);
/// 0000:1a:00.0 for that or for 1A:00.0, and empty for other words.
std::string pci_address_in(std::string_view word);
/// Of one lane, for names such as NDR; 0 for others.
BitRate infiniband_lane_rate(std::string_view name);

}  // namespace railfab
