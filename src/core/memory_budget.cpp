#include "core/memory_budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/parallel.h"

namespace railfab {
namespace {

struct MemoryLimitWords {
  std::string_view allows;
  std::string_view raise;
};

// In the order of MemoryLimit.
constexpr auto kMemoryLimitWords = std::to_array<MemoryLimitWords>({
    {"the machine's free memory", "run it on a machine with more memory"},
    {"the cgroup's limit", "ask for more memory, as with Slurm's --mem"},
    {"'ulimit -v'", "raise 'ulimit -v'"},
    {"'ulimit -d'", "raise 'ulimit -d'"},
});

std::string rounded_memory(Bytes size) {
  const double mebibytes = static_cast<double>(size.count) / (1 << 20);
  return mebibytes < 10'000 ? fmt::format("{:.0f} MiB", mebibytes)
                            : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

}  // namespace

Bytes total_of(std::initializer_list<Bytes> parts) {
  Bytes total;
  for (const Bytes part : parts) {
    total.count += part.count;
  }
  return total;
}

Bytes MemoryBudget::needed_with(Bytes more) const {
  // One part in so many is added for gaps in the heap, and for what is too small to count.
  constexpr std::int64_t kPartsForSlack = 10;
  const std::int64_t counted = as_of_now().held.count + more.count * sharers;
  return {counted + counted / kPartsForSlack};
}

MemoryBudget MemoryBudget::as_of_now() const {
  MemoryBudget now = *this;
  if (const auto measure = std::exchange(now.allocated, nullptr)) {
    now.held.count += measure().count;
  }
  return now;
}

void MemoryBudget::require(Bytes more, std::string_view smaller) const {
  const Bytes needed = needed_with(more);
  if (needed <= allowed) {
    return;
  }
  const MemoryLimitWords& words = kMemoryLimitWords[static_cast<std::size_t>(set_by)];
  throw OutOfMemory(
      {.code = "out_of_memory",
       .cause = fmt::format("this needs about {} of memory, and {} leaves it {}",
                            rounded_memory(needed), words.allows, rounded_memory(allowed)),
       .fix = fmt::format("{}; or {}", smaller, words.raise)});
}

MemoryBudget MemoryBudget::after(Bytes more, std::string_view smaller) const {
  require(more, smaller);
  MemoryBudget rest = *this;
  rest.held.count += more.count * sharers;
  return rest;
}

MemoryBudget MemoryBudget::share(int workers) const {
  MemoryBudget part = *this;
  part.sharers *= workers;
  part.most_threads = divide_up(most_threads, workers);
  return part;
}

int MemoryBudget::threads_for(int asked) const {
  const int wanted = asked > 0 ? asked : usable_cores();
  return most_threads > 0 ? std::min(wanted, most_threads) : wanted;
}

void parallel_within(const MemoryBudget& memory, std::size_t count, int threads,
                     const std::function<void(std::size_t, const MemoryBudget&)>& work) {
  std::vector<char> is_done(count);
  for (auto workers = static_cast<int>(std::min<std::size_t>(memory.threads_for(threads), count));
       workers > 0; workers /= 2) {
    const MemoryBudget share = memory.share(workers);
    try {
      parallel_for(count, workers, [&](std::size_t index) {
        if (is_done[index] == 0) {
          work(index, share);
          is_done[index] = 1;
        }
      });
      return;
    } catch (const OutOfMemory&) {
      if (workers == 1) {
        throw;
      }
    }
  }
}

}  // namespace railfab
