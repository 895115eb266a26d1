// The replies of Prometheus's HTTP API to range queries, and `promtool query range -o json`.
#pragma once
#include <functional>
#include <map>

#include "core/instant.h"
#include "core/text.h"

namespace railfab {

struct TimedValue {
  Instant time;
  double value = 0;
};

struct TimeSeries {
  /// With the metric's name as `__name__`.
  std::map<std::string, std::string, std::less<>> labels;
  /// In order of time, without NaN and infinities.
  std::vector<TimedValue> samples;
  int line = 0;

  /// Empty if there is none.
  std::string_view label(std::string_view name) const;
  /// As PromQL writes it.
  std::string selector() const;
};

struct ReplyStatus {
  /// Why the query failed, if it did.
  std::optional<std::string> error;
  /// The server's own, which mean that series may be missing.
  std::vector<std::string> warnings;
};

/// Whether a line near its start opens JSON.
bool holds_json(std::string_view text);

/// Calls `on_series` for each series of each reply in the file. Throws if one is malformed, cut
/// short or of an instant query.
ReplyStatus read_prometheus_replies(File file,
                                    const std::function<void(const TimeSeries&)>& on_series);

}  // namespace railfab
