// Each benchmark prints its tables. It returns false when results disagree and throws when a run
// fails. A missed target of speed or memory is only printed, since it depends on the machine.
//
// All of them run in a scratch folder, which is the working directory.
#pragma once
#include <cstdint>
#include <cstdlib>
#include <string>

namespace railfab::bench {

bool bench_design();
bool bench_simulate();
bool bench_flow_files();
bool bench_explore();
bool bench_sweep();
bool bench_render();
bool bench_serve();
bool bench_paths();
bool bench_admit();
bool bench_simgrid_permutation();
bool bench_simgrid_alltoall();
bool bench_simgrid_arrivals();
bool bench_htsim_speed();
bool bench_htsim_agreement();
bool bench_packets();
bool bench_parse();
bool bench_commission();
bool bench_diagnose_accuracy();
bool bench_evidence();
bool bench_slowdown_speed();
bool bench_slowdown_accuracy();

inline std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

inline std::string verdict(const std::string& target, bool met) {
  return target + (met ? ": met" : ": MISSED");
}

}  // namespace railfab::bench
