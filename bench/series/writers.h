#pragma once
#include <iosfwd>

#include "series/case.h"

namespace railfab::series {

/// For `promtool tsdb create-blocks-from openmetrics`. A file may hold many cases, and must end
/// with `kOpenMetricsEnd`. Without `signals`, it has them all.
void write_open_metrics(const Case& source, std::ostream& out,
                        std::span<const Signal> signals = {});
constexpr std::string_view kOpenMetricsEnd = "# EOF\n";

/// The reply of /api/v1/query_range to the signal's query, over the whole case at its step. A gap
/// is left empty, as where Prometheus has marked a failed scrape as stale.
void write_range_reply(const Case& source, Signal signal, std::ostream& out);

}  // namespace railfab::series
