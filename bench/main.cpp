#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "benchmarks.h"
#include "core/spelling.h"
#include "system/os/scratch_path.h"

namespace railfab::bench {
namespace {

struct Benchmark {
  std::string_view name;
  std::string_view title;
  bool (*run)();
};

constexpr auto kBenchmarks = std::to_array<Benchmark>({
    {"design", "the whole command, at full size and at a tenth", bench_design},
    {"simulate", "the whole command, on all cores", bench_simulate},
    {"flow-files", "the whole command, with ten times the flows", bench_flow_files},
    {"explore", "the whole command, on all cores", bench_explore},
    {"sweep", "the whole command, on one worker and on two", bench_sweep},
    {"render", "the whole command, writing included", bench_render},
    {"serve", "from an edit to its summary and headline, over HTTP", bench_serve},
    {"paths", "the whole command, for 1,048,576 flows", bench_paths},
    {"admit", "the whole command, for a job of 1,024 GPUs", bench_admit},
    {"parse", "the whole command, for a log of NCCL_DEBUG=INFO", bench_parse},
    {"commission", "the whole command, for a simulated cluster's evidence", bench_commission},
    {"diagnose-accuracy", "hidden faults in simulated clusters", bench_diagnose_accuracy},
    {"evidence", "writes one simulated cluster's spec and evidence", bench_evidence},
    {"slowdown-speed", "the whole command, for a day of one-minute samples", bench_slowdown_speed},
    {"slowdown-accuracy", "hidden faults in simulated clusters in service",
     bench_slowdown_accuracy},
    {"simgrid-permutation", "one flow from each host, on one thread", bench_simgrid_permutation},
    {"simgrid-alltoall", "an ECMP all-to-all, on one thread", bench_simgrid_alltoall},
    {"simgrid-arrivals", "Poisson arrivals, on one thread", bench_simgrid_arrivals},
    {"htsim-speed", "permutations packet by packet, on one thread", bench_htsim_speed},
    {"htsim-agreement", "completion times on 128 hosts", bench_htsim_agreement},
    {"packets", "the whole command, for permutations packet by packet", bench_packets},
});

// A name picks every benchmark that starts with it.
std::vector<Benchmark> chosen(const std::vector<std::string>& names) {
  if (names.empty()) {
    return {kBenchmarks.begin(), kBenchmarks.end()};
  }
  std::vector<Benchmark> benchmarks;
  for (const std::string& name : names) {
    const auto picked = [&](const Benchmark& row) { return row.name.starts_with(name); };
    if (std::ranges::any_of(kBenchmarks, picked)) {
      std::ranges::copy_if(kBenchmarks, std::back_inserter(benchmarks), picked);
    } else {
      benchmarks.push_back(choose({name}, "benchmark", kBenchmarks));
    }
  }
  return benchmarks;
}

std::string make_scratch_folder() {
  std::string path =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "railfab-bench-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path);
  }
  return path;
}

ExitCode run_all(const std::vector<Benchmark>& benchmarks) {
  const ScratchPath scratch(make_scratch_folder());
  std::filesystem::current_path(scratch.path);
  bool agree = true;
  for (const Benchmark& benchmark : benchmarks) {
    fmt::print("{}: {}\n\n", benchmark.name, benchmark.title);
    agree = benchmark.run() && agree;
  }
  return agree ? ExitCode::done : ExitCode::failed;
}

}  // namespace
}  // namespace railfab::bench

int main(int argc, char** argv) {
  using namespace railfab;
  try {
    return static_cast<int>(bench::run_all(bench::chosen({argv + 1, argv + argc})));
  } catch (const Error& error) {
    std::fprintf(stderr, "railfab_bench: %s\n  fix: %s\n", error.diagnostic().cause.c_str(),
                 error.diagnostic().fix.c_str());
    return static_cast<int>(error.exit_code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "railfab_bench: %s\n", error.what());
    return static_cast<int>(ExitCode::failed);
  }
}
