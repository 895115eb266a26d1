#pragma once
#include <string>

#include "core/memory_budget.h"

namespace railfab {

/// What this process may still allocate: the least that its resource limits, its cgroups and the
/// machine leave. Swap does not count. `root` holds proc/ and sys/.
MemoryBudget usable_memory(const std::string& root = "/");

}  // namespace railfab
