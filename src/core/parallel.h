#pragma once
#include <cstddef>
#include <functional>

namespace railfab {

/// The most that a user may ask for.
constexpr int kMostThreads = 1024;

/// The cores that this process may run on, which under Slurm or taskset are not the machine's.
int usable_cores();

/// Calls `work` for 0 to `count` - 1 on up to `threads` threads (0: every core). If calls throw,
/// rethrows the one with the lowest index, so that the error does not depend on timing.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace railfab
