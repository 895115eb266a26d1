#pragma once
#include <vector>

#include "plan/workload/flow_file.h"
#include "support/dice.h"

namespace railfab {

inline Flow flow(int source, int destination, std::int64_t bytes = 1'000'000'000,
                 double start_us = 0) {
  return {id_at<GpuId>(source), id_at<GpuId>(destination), Bytes{bytes}, Microseconds{start_us}};
}

/// Every GPU sends one flow and receives one, but for those that the shuffle leaves in place.
inline std::vector<Flow> random_permutation(int gpus, Dice& dice) {
  std::vector<int> target;
  for (int i = 0; i < gpus; ++i) {
    target.insert(target.begin() + dice.between(0, i), i);
  }
  std::vector<Flow> flows;
  for (int i = 0; i < gpus; ++i) {
    if (target[i] != i) {
      flows.push_back(flow(i, target[i]));
    }
  }
  return flows;
}

}  // namespace railfab
