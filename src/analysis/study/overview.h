#pragma once
#include "analysis/study/comparison.h"

namespace railfab {

/// The most queue pairs of a prediction that counts as quick.
constexpr std::int64_t kQuickConnections = 1 << 22;

/// The standard predictions of `railfab build`.
struct Overview {
  /// One for each collective, all-reduce first.
  std::vector<Prediction> curves;
  /// Empty when skipped.
  Comparison comparison;
  /// What was skipped and why, and what the figures assume.
  std::vector<std::string> notes;
};

/// Skips whatever would not be quick, or does not apply.
Overview make_overview(const Cluster& cluster, const RunOptions& options, Warnings& warnings,
                       Progress& progress);

}  // namespace railfab
