// `diagnose --before` on the simulated clusters of series/.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "benchmarks.h"
#include "command_runs.h"
#include "core/text.h"
#include "series/writers.h"
#include "support/slowdown_score.h"

namespace railfab::bench {
namespace {

void save_replies(const series::Case& source) {
  std::filesystem::create_directories("saved");
  std::ofstream("service.yaml") << source.spec;
  std::ofstream("saved/sacct.txt") << source.sacct;
  for (const SignalRow& row : signal_rows()) {
    std::ofstream out(fmt::format("saved/{}.json", row.name));
    out.exceptions(std::ios::failbit | std::ios::badbit);
    write_range_reply(source, row.value, out);
  }
}

Usage diagnose_saved(const series::Case& source) {
  // It exits 1 when it finds a cause.
  return run_program(
      {"/bin/sh", "-c", R"(TZ=UTC "$0" diagnose saved --spec service.yaml --json $1; [ $? -le 1 ])",
       RAILFAB_PROGRAM, times_of(source)},
      "causes.json");
}

bool was_right(const series::Case& source) {
  return has_true_cause_first(source, nlohmann::json::parse(text_of("causes.json")));
}

void keep_case(const series::Case& source) {
  if (const char* kept = std::getenv("DIR")) {
    const auto folder = std::filesystem::path(kept) / std::to_string(source.options.seed);
    std::filesystem::create_directories(folder);
    std::filesystem::copy(".", folder,
                          std::filesystem::copy_options::recursive |
                              std::filesystem::copy_options::overwrite_existing);
    const series::Truth& truth = source.truth;
    std::ofstream(folder / "truth.txt")
        << fmt::format("{}\n{} at {} {} slows {} by {:.2f} from {}\n", times_of(source),
                       row_of(series::kFaultKinds, truth.kind).name, fmt::join(truth.devices, ","),
                       fmt::join(truth.ports, ","), truth.job, truth.loss,
                       to_text(Instant{std::chrono::seconds{truth.onset}}));
  }
}

}  // namespace

bool bench_slowdown_speed() {
  const series::Case source({.seed = 1,
                             .kind = series::FaultKind::link_errors,
                             .servers = 128,
                             .gpus = kGpusPerServer,
                             .span = 86'400});
  std::fflush(stdout);
  run_in_child("writing the replies", [&] { save_replies(source); });
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator("saved")) {
    bytes += entry.file_size();
  }
  const Usage usage = measure_runs([&] { return diagnose_saved(source); });
  std::filesystem::remove_all("saved");
  fmt::print("{}{}\n\n",
             format_table("lrrrr", {{"replies", "GPUs", "seconds", "CPU seconds", "peak MiB"},
                                    row_with_cpu(fmt::format("{} MB", bytes / 1'000'000),
                                                 128 * kGpusPerServer, usage)}),
             verdict("a day in under 10 s", usage.time < Seconds{10}));
  return was_right(source);
}

bool bench_slowdown_accuracy() {
  // The tests have the seeds below 100.
  const std::uint64_t first = number_from_environment("SEED", 1000);
  const std::uint64_t count = number_from_environment("CASES", 100);
  const series::CaseOptions usual;
  const series::CaseOptions common{
      .servers = static_cast<int>(number_from_environment("SERVERS", usual.servers)),
      .span = static_cast<series::Time>(number_from_environment("SPAN", usual.span)),
      .step = static_cast<series::Time>(number_from_environment("STEP", usual.step))};
  std::vector<Row> rows{{"fault", "cases", "right", "seeds that are not"}};
  std::uint64_t seed = first;
  for (const auto& [name, kind] : series::kFaultKinds) {
    std::vector<std::uint64_t> missed;
    for (const std::uint64_t end = seed + count; seed < end; ++seed) {
      series::CaseOptions options = common;
      options.seed = seed;
      options.kind = kind;
      const series::Case source(options);
      save_replies(source);
      diagnose_saved(source);
      if (!was_right(source)) {
        missed.push_back(seed);
        keep_case(source);
      }
    }
    rows.push_back({std::string(name), std::to_string(count), std::to_string(count - missed.size()),
                    fmt::format("{}", fmt::join(missed, " "))});
  }
  fmt::print("{}\n", format_table("lrrl", rows));
  return true;
}

}  // namespace railfab::bench
