#pragma once
#include <string>

#include "core/memory_budget.h"

namespace railfab {

/// What this process has allocated, and the least that its resource limits, its cgroups and the
/// machine leave. Swap does not count. `root` holds proc/ and sys/.
MemoryBudget usable_memory(const std::string& root = "/");

/// glibc reserves a heap of 64 MiB for each thread, which could use up all that `ulimit -v` allows.
void fit_heaps_to_address_space();

}  // namespace railfab
