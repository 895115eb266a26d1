// What a second worker gains, and what a sweep adds to each point.
#include <fmt/core.h>

#include <array>
#include <fstream>

#include "benchmarks.h"
#include "command_runs.h"
#include "core/text.h"

namespace railfab::bench {
namespace {

struct SweepCase {
  const char* name;
  const char* settings;
  int gpus;
  int points;
};

// The second case's points take next to no time, so it shows the sweep's own.
constexpr auto kSweepCases = std::to_array<SweepCase>({
    {"all-to-all", "collective: alltoall, trials: 4", 1024, 64},
    {"one small message", "size: 8, trials: 1", 8, 10'000},
});

}  // namespace

bool bench_sweep() {
  std::vector<Row> rows{{"points of", "GPUs", "seconds", "CPU s", "peak MiB", "points", "workers",
                         "ms a point", "speed-up"}};
  for (const SweepCase& test : kSweepCases) {
    std::ofstream("STUDY") << fmt::format("set: {{{}}}\nseeds: 1-{}\nspec: SPEC\n", test.settings,
                                          test.points);
    Seconds alone{};
    for (const int workers : {1, 2}) {
      const Usage usage = measure_runs([&] {
        return run_command(fmt::format("sweep STUDY -o DIR --threads {}", workers), test.gpus);
      });
      alone = workers == 1 ? usage.time : alone;
      Row& row = rows.emplace_back(row_with_cpu(test.name, test.gpus, usage));
      row.insert(row.end(), {with_commas(test.points), std::to_string(workers),
                             fmt::format("{:.2f}", 1e3 * usage.time.count() / test.points),
                             fmt::format("{:.2f}", alone / usage.time)});
    }
  }
  fmt::print("{}\n", format_table("lrrrrrrrr", rows));
  return true;
}

}  // namespace railfab::bench
