// What nccl-tests writes with -J, and rccl-tests with -Z json or csv. Each row goes through the
// checks of a printed one.
#include <fmt/core.h>

#include "analysis/evidence/nccl_context.h"
#include "analysis/evidence/nccl_tests_table.h"
#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

// A spreadsheet may have saved it again, with semicolons and decimal commas, or with tabs.
std::vector<std::string> rccl_csv_cells(const TextLine& line) {
  const std::string text = replace_all(std::string(line.from(0)), "\"", "");
  const auto first = text.find_first_of(",; ");
  const char separator = first == kNotFound ? ',' : text[first];
  auto cells = split(text, separator);
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  if (separator == ' ') {
    std::erase(cells, "");
  }
  std::ranges::transform(cells, cells.begin(),
                         [](const auto& cell) { return replace_all(cell, ",", "."); });
  return cells;
}

// With MPI the heading lacks the column of nodes, so cells are named by their number.
std::optional<JsonNode> rccl_csv_record(const TextLine& line) {
  const auto cells = rccl_csv_cells(line);
  for (const std::string_view ranks : {"gpus", "nodes ranks ranksPerNode gpusPerRank"}) {
    const auto keys = split(
        fmt::format("numCycle name {} size type redop inPlace time algBw busBw wrong", ranks), ' ');
    if (keys.size() == cells.size()) {
      JsonNode record{.line = line.number};
      for (std::size_t at = 0; at < keys.size(); ++at) {
        record.items.push_back({.line = line.number, .key = keys[at], .text = cells[at]});
      }
      return record;
    }
  }
  return std::nullopt;
}

class NcclJsonReader : public ReaderOf<NcclTestsRun> {
 public:
  using ReaderOf::ReaderOf;

  Reading read(const TextLine& line) override {
    const std::string_view first = line.word(0).substr(line.word(0).starts_with('"') ? 1 : 0);
    if (first.starts_with("numCycle")) {
      close();
      is_in_csv_ = true;
      return Reading::passed;
    }
    if (!is_in_csv_ || !leading_integer(first)) {
      return Reading::foreign;
    }
    const auto record = rccl_csv_record(line);
    if (first.find_first_of(",;") == kNotFound &&
        (!record || number_in((*record)["name"].text) || !number_in((*record)["size"].text))) {
      return Reading::foreign;
    }
    if (record) {
      read_record(*record);
    } else if (unfit_lines_.size() < kMostUnfitLines) {
      unfit_lines_.push_back(line.number);
    }
    // Those above the first good row wait for it, since it opens the run.
    if (is_open()) {
      for (const int number : std::exchange(unfit_lines_, {})) {
        body().problems.push_back({"unread_row",
                                   {origin().where.file, number},
                                   "this row is left out: its cells do not fit the heading"});
      }
    }
    return Reading::kept;
  }

  bool is_whole(const TextLine& line) const override {
    return line.words.back().ends_with('"') && rccl_csv_record(line) &&
           std::ranges::count(line.text, '"') % 2 == 0;
  }

  bool read_json(JsonNode& json) override {
    if (json.has("nccl_version") && json.has("config")) {
      read_run(json);
      close();
      return true;
    }
    if (json.has("busBw")) {
      read_record(json);
      return true;
    }
    if (json.items.empty() || !json.items.front().has("busBw")) {
      return false;
    }
    for (const JsonNode& record : json.items) {
      read_record(record);
    }
    close();
    return true;
  }

 private:
  Position at(const JsonNode& node) const { return {origin().where.file, node.line}; }

  NcclTestsRun& start(const JsonNode& json) {
    NcclTestsRun& run = open("nccl-tests", json.line);
    run.where = at(json);
    return run;
  }

  static std::string half_cells(const JsonNode& time, const JsonNode& algbw, const JsonNode& busbw,
                                const JsonNode& wrong) {
    return fmt::format(" {} {} {} {}", time.text, algbw.text, busbw.text,
                       number_in(wrong.text) ? wrong.text : "N/A");
  }

  void add_printed(const std::string& text, int line, const TableLayout& layout) {
    if (auto draft = row_start_in(words_of(text))) {
      draft->line = line;
      add_row(*draft, layout, body());
    } else {
      body().problems.push_back({"unread_row",
                                 {origin().where.file, line},
                                 "a row is left out: its size or type cannot be read"});
    }
  }

  void read_run(const JsonNode& json) {
    NcclTestsRun& run = start(json);
    const JsonNode& config = json["config"];
    if (!json["args"].items.empty()) {
      run.collective = collective_of_program(json["args"].items.front().text);
    }
    const int version = json["nccl_version"].number<int>();
    run.nccl_version = {
        fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100),
        at(json["nccl_version"])};
    // The rest of the environment may hold secrets, and is not kept.
    for (const JsonNode& variable : json["env"].items) {
      read_assignments(std::array{std::string_view(variable.text)}, at(variable), run);
    }
    run.largest_size = {config["maximum_bytes"].number<std::int64_t>()};
    run.iterations = config["iterations"].number<int>();
    read_ranks(config);
    for (const JsonNode& row : json["results"].items) {
      std::string text = fmt::format("{} {} {} {} {}", row["size"].text, row["count"].text,
                                     row["type"].text, row["redop"].text, row["root"].text);
      for (const JsonNode* half : {&row["out_of_place"], &row["in_place"]}) {
        text +=
            half_cells((*half)["time"], (*half)["alg_bw"], (*half)["bus_bw"], (*half)["nwrong"]);
      }
      add_printed(text, row.line,
                  {.has_root = true, .is_cpu_time = row["out_of_place"].has("cpu_time")});
    }
    read_ending(json);
  }

  // A device stands for a process, with all of its GPUs.
  void read_ranks(const JsonNode& config) {
    const int each = std::clamp(
        config["ngpus"].number<std::int8_t>(1) * config["nthreads"].number<std::int8_t>(1), 1, 128);
    auto& ranks = body().listed_ranks;
    for (const JsonNode& device : config["devices"].items) {
      for (int gpu = 0; gpu < each; ++gpu) {
        ranks.push_back({static_cast<int>(ranks.size()), device["group"].number<int>(),
                         device["hostname"].text, device["device_info"].text,
                         device["device"].number<std::int16_t>() + gpu});
      }
    }
  }

  void read_ending(const JsonNode& json) {
    NcclTestsRun& run = body();
    run.has_footer = json.has("out_of_bounds");
    // Versions up to 2.17.8 misspell it.
    const auto mean = number_in(json["average_bus_bandwidth"]["bandwidth"].text);
    run.average_busbw_GBps =
        mean ? mean : number_in(json["average_bus_bandwidith"]["bandwidith"].text);
    if (!run.failure && json["out_of_bounds"]["okay"].text == "false") {
      run.failure = {"out_of_bounds: okay is false", at(json["out_of_bounds"])};
    }
    for (const JsonNode& error : json["errors"].items) {
      if (!run.failure && !run.has_footer && !error.text.empty()) {
        run.failure = {shortened(error.text), at(error)};
      }
    }
  }

  // rccl-tests has a record for each half of a row, and no count.
  void read_record(const JsonNode& record) {
    std::string name;
    for (const char letter : record["name"].text) {
      name += std::isupper(static_cast<unsigned char>(letter)) != 0 && !name.empty() ? "_" : "";
      name += letter;
    }
    name = to_lower(name);
    name = name.ends_with("_all") || name == "send_recv" ? replace_all(name, "_", "") : name;
    name = name == "allto_all" ? "alltoall" : name;
    const std::string step =
        fmt::format("{} {} {} {} {}", record["numCycle"].text, record["size"].text,
                    record["type"].text, record["redop"].text, record["inPlace"].text);
    if (!is_open() || body().collective != name || step == first_step_) {
      first_step_ = step;
      start(record).collective = name;
      body().has_footer = true;
      const std::int64_t ranks =
          leading_integer(record[record.has("ranks") ? "ranks" : "gpus"].text).value_or(0);
      body().stated_ranks = static_cast<int>(std::min<std::int64_t>(
          ranks * leading_integer(record["gpusPerRank"].text).value_or(1), INT32_MAX));
    }
    const std::string half =
        half_cells(record["time"], record["algBw"], record["busBw"], record["wrong"]);
    if (record["inPlace"].text == "0" || first_half_.empty()) {
      end_record();
      first_half_ = fmt::format("{} 0 {} {}{}", record["size"].text, record["type"].text,
                                record["redop"].text, half);
      first_line_ = record.line;
    } else {
      add_printed(std::exchange(first_half_, "") + half, first_line_, {.has_count = false});
    }
  }

  void end_record() {
    if (!first_half_.empty()) {
      add_printed(std::exchange(first_half_, ""), first_line_, {.halves = 1, .has_count = false});
    }
  }

  bool complete() override {
    end_record();
    std::ranges::copy(body().problems, std::back_inserter(document_->problems));
    return true;
  }

  static constexpr std::size_t kMostUnfitLines = 100;
  std::vector<int> unfit_lines_;
  bool is_in_csv_ = false;
  /// Another run starts with it again.
  std::string first_step_;
  std::string first_half_;
  int first_line_ = 0;
};

}  // namespace

std::unique_ptr<ToolReader> make_nccl_json_reader(const ToolReader::Context& context) {
  return std::make_unique<NcclJsonReader>(context);
}

}  // namespace railfab
