#pragma once
#include "analysis/study/prediction.h"

namespace railfab {

/// Payload of a 400G link in GB/s: 4,096 bytes of every 4,178, or of 4,218 inside SRv6.
constexpr double kLine = 50.0 * 4096 / 4178;
constexpr double kSrv6Line = 50.0 * 4096 / 4218;

inline RunOptions using_lb(LoadBalancing balancing) {
  return {.load_balancing = Located<LoadBalancing>{balancing}};
}

/// At 1 TiB by default, where latency no longer counts.
inline Prediction predict(const Cluster& cluster, const char* collective,
                          const RunOptions& options = {}, Bytes size = Bytes{1LL << 40}) {
  Warnings warnings;
  Progress progress;
  return predict_collective(cluster, {&collective_named({collective}), {size}}, options, warnings,
                            progress);
}

inline Prediction predict(const Cluster& cluster, const std::vector<Flow>& flows,
                          const RunOptions& options = {}) {
  Progress progress;
  return predict_flows(cluster, flows, options, progress);
}

inline double busbw(const Prediction& prediction) {
  return prediction.busbw_GBps(prediction.results.back(), prediction.results.back().time.mean);
}

}  // namespace railfab
