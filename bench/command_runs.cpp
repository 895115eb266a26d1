#include "command_runs.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "core/text.h"

namespace railfab::bench {
namespace {

constexpr int kCommandRuns = 5;
constexpr Seconds kTimeForRuns{5};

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

}  // namespace

Usage run_command(const std::string& words, int gpus) {
  std::ofstream("SPEC") << rail_spec(gpus / kGpusPerServer);
  std::filesystem::remove_all("DIR");
  std::vector<std::string> command = split(words, ' ');
  if (command.back() == "--gpus") {
    command.push_back(std::to_string(gpus));
  }
  command.insert(command.begin(), RAILFAB_PROGRAM);
  return run_program(command);
}

bool wants_another(const std::vector<Usage>& runs) {
  Seconds spent{};
  for (const Usage& run : runs) {
    spent += run.time;
  }
  return runs.size() < kCommandRuns && spent < kTimeForRuns;
}

Usage measure_runs(const std::function<Usage()>& run) {
  std::vector<Usage> runs;
  while (wants_another(runs)) {
    runs.push_back(run());
  }
  return summarize(runs);
}

Row command_row(const std::string& name, int gpus, Usage usage) {
  return {name, with_commas(gpus), fmt::format("{:.3f}", usage.time.count()),
          fmt::format("{:.0f}", usage.peak_mib)};
}

Row row_with_cpu(const std::string& name, int gpus, Usage usage) {
  Row row = command_row(name, gpus, usage);
  row.insert(row.end() - 1, fmt::format("{:.3f}", usage.cpu_time.count()));
  return row;
}

std::int64_t write_flows(const std::string& path, const std::function<std::vector<Flow>()>& flows) {
  run_in_child("writing " + path, [&] {
    std::ofstream file(path);
    file << "src,dst,bytes,start_us\n";
    for (const Flow& flow : flows()) {
      file << fmt::format("{},{},{},{:.3f}\n", index_of(flow.source), index_of(flow.destination),
                          flow.size.count, Microseconds{flow.start}.count());
    }
  });
  std::ifstream file(path);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n') - 1;
}

}  // namespace railfab::bench
