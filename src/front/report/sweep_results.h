// A sweep's stored outcomes, read back for its table, CSV and plots.
#pragma once
#include <array>
#include <cstdint>
#include <optional>

#include "front/report/table.h"
#include "model/spec/study_grid.h"

namespace railfab {

constexpr std::string_view kSweepDatabaseName = "results.db";
constexpr std::string_view kSweepCsvName = "results.csv";

/// Of the design, and then of a size or a job, as simulate's JSON names them.
constexpr auto kSweepColumns = std::to_array<const char*>({"gpus",
                                                           "switches",
                                                           "cost_usd",
                                                           "power_w",
                                                           "job",
                                                           "size_bytes",
                                                           "time_us",
                                                           "algbw_GBps",
                                                           "busbw_GBps",
                                                           "busbw_low_GBps",
                                                           "busbw_high_GBps",
                                                           "time_p50_us",
                                                           "time_p95_us",
                                                           "time_p99_us",
                                                           "bound_time_us",
                                                           "bound_busbw_GBps",
                                                           "tokens_per_second",
                                                           "drops",
                                                           "retransmits",
                                                           "ecn_marks",
                                                           "pfc_pauses",
                                                           "bottleneck"});

/// One size of a collective, one job of a workload file, or a whole flow file.
struct SweptFigure {
  std::string job;
  std::int64_t size_bytes = 0;
  double time_us = 0;
  std::optional<double> busbw_GBps;
  /// One for each of kSweepColumns.
  Row cells;
};

struct SweptPoint {
  /// Its label on each axis.
  Row labels;
  /// As stored.
  std::string outcome;
  std::optional<Diagnostic> error;
  int switches = 0;
  double cost_usd = 0;
  double power_w = 0;
  bool has_placeholder_prices = false;
  /// Smallest size first.
  std::vector<SweptFigure> figures;

  /// A collective's largest size, or else all.
  std::vector<const SweptFigure*> headline() const;
};

struct SweepResults {
  const StudyGrid& grid;
  std::string folder;
  std::vector<SweptPoint> points;

  std::size_t failures() const;
};

/// Adds the first few of the points' own warnings.
SweepResults read_sweep_results(const StudyGrid& grid, std::vector<std::string> outcomes,
                                const std::string& folder, Warnings& warnings);

}  // namespace railfab
