#pragma once
#include <map>
#include <optional>
#include <vector>

#include "core/error.h"

namespace railfab {

/// Labels of a series, by name.
using LabelSet = std::map<std::string, std::string>;

/// The site's own metric for one signal.
struct OwnMetric {
  Text signal;
  /// Empty to keep the usual one.
  std::string name;
  std::optional<LabelSet> match;
  std::optional<double> scale;
};

struct OwnLabel {
  Text key;
  std::string name;
};

/// How the site's Prometheus differs from the exporters' defaults. plan/config/metrics.h knows the
/// signals and the keys of labels, and checks them.
struct MonitoringSpec {
  /// Part of every selector.
  LabelSet match;
  std::vector<OwnMetric> metrics;
  std::vector<OwnLabel> labels;
};

}  // namespace railfab
