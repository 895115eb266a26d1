// `diagnose` and `commission` on the simulated clusters of field/.
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "benchmarks.h"
#include "command_runs.h"
#include "core/text.h"
#include "field/score.h"

namespace railfab::bench {
namespace {

void write_site(const field::Site& site, const std::filesystem::path& folder) {
  const auto write = [](const std::filesystem::path& path, const std::string& content) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file(path);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << content << std::flush;
  };
  write(folder / site.spec_file.path, site.spec_file.content);
  field::gather_evidence(
      site, [&](const File& file) { write(folder / "evidence" / file.path, file.content); });
}

void write_large_site(std::uint64_t servers, int route_table_stride) {
  field::Site site(1, fmt::format("version: 1\nname: large\n"
                                  "servers: {{model: dgx-h100, count: {}}}\n"
                                  "backend: {{switch: {{ports: 256, speed: 400G}}, os: sonic}}\n"
                                  "hosts: {{rdma_devices: \"mlx5_[0,3-9]\"}}\n",
                                  servers));
  site.route_table_stride = route_table_stride;
  using enum field::FaultKind;
  for (const field::FaultKind kind : {acs_on, dirty_fibre, swapped_uplinks, slow_nic}) {
    plant(site, kind);
  }
  write_site(site, "site");
}

}  // namespace

bool bench_diagnose_accuracy() {
  // The unit test has the seeds below 300.
  const field::Score score =
      field::score_seeds(number_from_environment("SEED", 1000),
                         static_cast<int>(number_from_environment("SITES", 1000)));
  std::vector<Row> rows{{"fault", "hidden", "in the first three findings"}};
  for (const auto& [kind, rate] : score.found_by_kind) {
    rows.push_back({std::string(kind), with_commas(rate.cases), with_commas(rate.hits)});
  }
  fmt::print("{}\n{}\n", format_table("lrr", rows), score.mistakes);
  fmt::print("{} of {} faults found; {}\n", score.found.hits, score.found.cases,
             verdict("at least 95%", score.found.share() >= 0.95));
  fmt::print("{} of {} healthy clusters warned of; {}\n\n", score.alarms.hits, score.alarms.cases,
             verdict("at most 2%", score.alarms.share() <= 0.02));
  return true;
}

bool bench_evidence() {
  const char* folder = std::getenv("DIR");
  if (folder == nullptr || !std::filesystem::path(folder).is_absolute()) {
    fmt::print("skipped: set DIR to an absolute path, and SEED to the cluster's number\n\n");
    return true;
  }
  const auto site = field::random_site(number_from_environment("SEED", 1));
  write_site(*site, folder);
  for (const field::HiddenFault& fault : site->faults) {
    fmt::print("hidden: {}\n", describe(*site, fault));
  }
  fmt::print("railfab diagnose {0}/evidence --spec {0}/spec.yaml\n\n", folder);
  return true;
}

bool bench_commission() {
  const std::uint64_t servers = number_from_environment("SERVERS", 2048);
  // At full size a leaf's routes are 6 MB of JSON.
  const int stride = servers > 512 ? 16 : 1;
  std::fflush(stdout);
  run_in_child("writing the evidence", [&] { write_large_site(servers, stride); });
  fmt::print("hidden: ACS on one server, a dirty fibre, two swapped uplinks and a slow NIC\n");
  std::int64_t files = 0;
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("site/evidence")) {
    if (entry.is_regular_file()) {
      ++files;
      bytes += entry.file_size();
    }
  }
  // It exits 1, since it does not accept the cluster.
  const Usage usage = measure_runs([] {
    return run_program({"/bin/sh", "-c", R"("$0" "$@"; [ $? -eq 1 ])", RAILFAB_PROGRAM,
                        "commission", "site/spec.yaml", "site/evidence", "--json"},
                       "accepted.json");
  });
  const auto findings = nlohmann::json::parse(text_of("accepted.json")).at("findings");
  for (std::size_t place = 0; place < std::min<std::size_t>(findings.size(), 6); ++place) {
    fmt::print("found: {} at {}\n", findings[place].at("code").get<std::string>(),
               findings[place].at("where").dump());
  }
  std::filesystem::remove_all("site");
  fmt::print(
      "\n{}",
      format_table(
          "rrrrrrr",
          {{"servers", "files", "evidence MB", "findings", "seconds", "CPU seconds", "peak MiB"},
           {with_commas(static_cast<std::int64_t>(servers)), with_commas(files),
            with_commas(static_cast<std::int64_t>(bytes / 1'000'000)),
            with_commas(std::ssize(findings)), fmt::format("{:.2f}", usage.time.count()),
            fmt::format("{:.2f}", usage.cpu_time.count()),
            fmt::format("{:.0f}", usage.peak_mib)}}));
  if (stride > 1) {
    fmt::print("Only one switch in {} has its route tables, which would be a gigabyte in all.\n",
               stride);
  }
  fmt::print("\n");
  return !findings.empty();
}

}  // namespace railfab::bench
