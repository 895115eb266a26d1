#include "core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace railfab {

int usable_cores() {
  constexpr int kMostMachineCores = 8192;
  std::array<cpu_set_t, kMostMachineCores / CPU_SETSIZE> allowed{};
  sched_getaffinity(0, sizeof allowed, allowed.data());
  return std::max(CPU_COUNT_S(sizeof allowed, allowed.data()), 1);
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const auto drain = [&] {
    for (auto index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    const std::size_t wanted = threads > 0 ? threads : usable_cores();
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min(wanted, count); ++i) {
      try {
        helpers.emplace_back(drain);
      } catch (const std::system_error&) {
        // The limit on processes or on address space is reached. Fewer threads will do.
        break;
      }
    }
    drain();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace railfab
