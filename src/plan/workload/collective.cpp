#include "plan/workload/collective.h"

#include "core/text.h"

namespace railfab {
namespace {

constexpr auto kCollectives = std::to_array<Collective>({
    {"all_reduce", "ring", 2, false, ring_traffic},
    {"all_gather", "ring", 1, true, ring_traffic},
    {"reduce_scatter", "ring", 1, true, ring_traffic},
    {"alltoall", "p2p", 1, true, alltoall_traffic},
});

}  // namespace

Bytes Collective::actual_size(Bytes size, int ranks) const {
  constexpr std::int64_t kAlignment = 16;
  return is_divided ? Bytes{size.count / ranks / kAlignment * kAlignment * ranks} : size;
}

std::span<const Collective> collectives() { return kCollectives; }

const Collective& collective_named(const Text& name) {
  // nccl-tests' programs are called all_reduce_perf and so on.
  return choose({replace_all(name.value, "_perf", ""), name.where}, "the collective", kCollectives);
}

}  // namespace railfab
