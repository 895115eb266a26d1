#pragma once
#include <span>
#include <string_view>

#include "plan/workload/job.h"
#include "plan/workload/protocol.h"
#include "plan/workload/schedule.h"

namespace railfab {

struct Traffic {
  /// For a `size` of one byte; the time that the bytes take grows in proportion.
  Schedule schedule;
  Pipeline pipeline;
};

struct Collective {
  std::string_view name;
  std::string_view algorithm;
  /// Times that each rank sends (N-1)/N of `size`.
  int passes;
  /// Whether nccl-tests cuts `size` into one part for each rank.
  bool is_divided;
  /// The schedule refers to the job, which must outlive it.
  Traffic (*traffic)(const Job& job, int passes);

  /// busbw over algbw.
  double bus_factor(int ranks) const { return passes * (ranks - 1.0) / ranks; }
  /// The size that nccl-tests runs and prints when asked for `size`.
  Bytes actual_size(Bytes size, int ranks) const;
};

std::span<const Collective> collectives();
const Collective& collective_named(const Text& name);

Traffic ring_traffic(const Job& job, int passes);
Traffic alltoall_traffic(const Job& job, int passes);

}  // namespace railfab
