// The real program, on a rail-optimised fabric of 128-port switches.
#pragma once
#include "child.h"
#include "front/report/table.h"
#include "plan/workload/flow_file.h"

namespace railfab::bench {

constexpr int kGpusPerServer = 8;

/// The file SPEC becomes a spec of so many GPUs, and their number follows a last word `--gpus`.
/// It may write to DIR.
Usage run_command(const std::string& words, int gpus);

/// Five runs, or fewer of a slow command.
bool wants_another(const std::vector<Usage>& runs);

Usage measure_runs(const std::function<Usage()>& run);

/// The name, GPUs, seconds and peak MiB.
Row command_row(const std::string& name, int gpus, Usage usage);
/// The same, with CPU seconds after the seconds.
Row row_with_cpu(const std::string& name, int gpus, Usage usage);

/// Returns their number. A child makes them, so that this process stays small.
std::int64_t write_flows(const std::string& path, const std::function<std::vector<Flow>()>& flows);

}  // namespace railfab::bench
