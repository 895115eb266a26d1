// Readings as Prometheus stores them: under an exporter's labels and in its units, with counters
// that reset, scrapes that fail and values that are NaN.
#pragma once
#include "series/traffic.h"

namespace railfab::series {

void scrape(const Story& story, const Traffic& traffic, Signal signal,
            const std::function<void(const Series&)>& visit);

}  // namespace railfab::series
