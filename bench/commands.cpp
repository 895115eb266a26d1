// Whole commands of the real program, from its start to its exit. A new case is one more row.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include "benchmarks.h"
#include "child.h"
#include "core/text.h"
#include "front/report/table.h"

namespace railfab::bench {
namespace {

constexpr int kCommandRuns = 5;
constexpr int kGpusPerServer = 8;

struct CommandCase {
  /// Without the spec; or, if it ends in --gpus, without their number. It may write to DIR.
  std::string words;
  int gpus = 0;
  Usage target;
  /// If given, it also runs on a tenth of the GPUs, and may take this many times as long as that.
  std::optional<double> most_growth;
};

std::string rail_spec(int servers) {
  return fmt::format(R"(version: 1
name: bench
servers: {{count: {0}, gpus: {1}, nics: {1}, nic_speed: 400G}}
backend:
  topology: rail-optimized
  switch: {{ports: 128, speed: 400G}}
)",
                     servers, kGpusPerServer);
}

Usage run_command(const std::string& words, int gpus) {
  std::ofstream("spec.yaml") << rail_spec(gpus / kGpusPerServer);
  std::filesystem::remove_all("DIR");
  std::vector<std::string> command =
      split(words + ' ' + (words.ends_with("--gpus") ? std::to_string(gpus) : "spec.yaml"), ' ');
  command.insert(command.begin(), RAILFAB_PROGRAM);
  return run_program(command);
}

Row command_row(const std::string& words, int gpus, Usage usage) {
  return {words, with_commas(gpus), fmt::format("{:.3f}", usage.time.count()),
          fmt::format("{:.0f}", usage.peak_mib)};
}

void measure_command(const CommandCase& test, std::vector<Row>& usages, std::vector<Row>& growths) {
  const int tenth = test.gpus / 10 / kGpusPerServer * kGpusPerServer;
  std::vector<Usage> full_runs;
  std::vector<Usage> tenth_runs;
  // The sizes take turns, so that a change in the machine's load reaches both.
  for (int run = 0; run < kCommandRuns; ++run) {
    full_runs.push_back(run_command(test.words, test.gpus));
    if (test.most_growth) {
      tenth_runs.push_back(run_command(test.words, tenth));
    }
  }
  const Usage full = summarize(full_runs);
  usages.push_back(command_row(test.words, test.gpus, full));
  usages.back().push_back(
      verdict(fmt::format("{:g} s, {:g} MiB", test.target.time.count(), test.target.peak_mib),
              full.time <= test.target.time && full.peak_mib < test.target.peak_mib));
  if (test.most_growth) {
    const Usage small = summarize(tenth_runs);
    const double growth = full.time / small.time;
    usages.push_back(command_row(test.words, tenth, small));
    growths.push_back(
        {test.words, fmt::format("{:.1f}", growth),
         verdict(fmt::format("at most {:g}", *test.most_growth), growth <= *test.most_growth)});
  }
}

bool bench_commands(const std::vector<CommandCase>& cases) {
  std::vector<Row> usages{{"command", "GPUs", "seconds", "peak MiB", "target"}};
  std::vector<Row> growths{{"command", "time over a tenth's", "target"}};
  for (const CommandCase& test : cases) {
    measure_command(test, usages, growths);
  }
  fmt::print("{}\n", format_table("lrrrl", usages));
  if (growths.size() > 1) {
    fmt::print("{}\n", format_table("lrl", growths));
  }
  return true;
}

}  // namespace

bool bench_design() {
  return bench_commands({
      {"design --json", 131'072, {Seconds{1}, 512}, 13},
      {"design -o DIR", 131'072, {Seconds{1}, 512}, 13},
  });
}

bool bench_simulate() {
  return bench_commands({
      {"simulate --collective all_reduce", 131'072, {Seconds{2}, 1024}},
      {"simulate --collective alltoall --pxn off --trials 1", 1'024, {Seconds{2}, 1024}},
  });
}

bool bench_explore() { return bench_commands({{"explore --gpus", 16'384, {Seconds{60}, 1024}}}); }

}  // namespace railfab::bench
