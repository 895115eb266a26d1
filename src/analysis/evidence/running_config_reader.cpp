// Configs that nest by indentation: FRR's `show running-config` and frr.conf, and NVUE's
// `nv config show` and startup.yaml.
#include "analysis/evidence/frr_config.h"
#include "analysis/evidence/nvue_config.h"
#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

std::string hostname_in(const std::vector<ConfigLine>& lines, std::string_view start) {
  const auto found = std::ranges::find_if(lines, [&](const ConfigLine& line) {
    return line.text.starts_with(start) && line.headings.size() <= 1;
  });
  return found == lines.end() ? "" : found->text.substr(start.size());
}

class RunningConfigReader : public ReaderOf<DeviceState> {
 public:
  using ReaderOf::ReaderOf;

  Reading read(const TextLine& line) override {
    const bool is_banner = line.from(0) == "Current configuration:";
    const bool is_nvue = line.from(0) == "- set:";
    if (is_banner || is_nvue || (!is_open() && starts_file(line))) {
      open(is_nvue ? "nvue-config" : "frr-config", line.number);
      needs_end_ = is_banner;
      margin_ = indent_of(line);
    } else if (!is_open() || !may_be_config(line)) {
      return Reading::foreign;
    }
    text_.append(line.text).push_back('\n');
    numbers_.push_back(line.number);
    if (line.from(0) == "end") {
      needs_end_ = false;
      close();
    }
    return Reading::kept;
  }

  bool is_whole(const TextLine& line) const override {
    return line.word(0) == "!" || line.word(0) == "exit";
  }

 private:
  static std::size_t indent_of(const TextLine& line) { return line.text.find_first_not_of(' '); }

  static bool starts_file(const TextLine& line) {
    return line.starts({"frr", "version"}) || line.starts({"frr", "defaults"}) ||
           (line.starts({"router", "bgp"}) && leading_integer(line.word(2).substr(0, 1))) ||
           (line.word(0) == "hostname" && line.words.size() == 2);
  }

  // A file has no last line, so it ends where another tool's output starts.
  bool may_be_config(const TextLine& line) const {
    const std::string_view first = line.word(0);
    if (is_open("nvue-config")) {
      return indent_of(line) > margin_;
    }
    return indent_of(line) > margin_ || first.starts_with('!') || first.starts_with('#') ||
           first.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == kNotFound;
  }

  bool complete() override {
    if (needs_end_) {
      note_cut(numbers_.back(), "its last line, `end`");
    }
    auto lines = read_frr_config({origin().where.file, std::exchange(text_, {})});
    for (ConfigLine& line : lines) {
      line.source.line = numbers_[line.source.line - 1];
    }
    numbers_.clear();
    const bool is_nvue = is_open("nvue-config");
    const auto& kept = is_nvue ? body().config_tree.emplace(nvue_settings(lines))
                               : body().running_config.emplace(std::move(lines));
    if (Origin& own = document_->origin; own.host.empty()) {
      own.host = hostname_in(kept, is_nvue ? "hostname: " : "hostname ");
    }
    // Other files have such first lines too.
    return std::ranges::any_of(kept, [&](const ConfigLine& line) {
      return is_nvue ? line.headings.front() == "interface"
                     : line.text.starts_with("frr ") || line.text.starts_with("router bgp ");
    });
  }

  std::string text_;
  /// Of each line of the text.
  std::vector<int> numbers_;
  std::size_t margin_ = 0;
  bool needs_end_ = false;
};

}  // namespace

std::unique_ptr<ToolReader> make_running_config_reader(const ToolReader::Context& context) {
  return std::make_unique<RunningConfigReader>(context);
}

}  // namespace railfab
