// The memory that a computation may take. Each step estimates its need from its counts and asks
// before it allocates, since a process that passes a cgroup's limit is killed without a word.
#pragma once
#include <functional>
#include <limits>
#include <string_view>

#include "core/error.h"
#include "core/units.h"

namespace railfab {

struct OutOfMemory : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

enum class MemoryLimit { machine, cgroup, address_space, data_size };

/// By default there is no limit.
struct MemoryBudget {
  Bytes allowed{std::numeric_limits<std::int64_t>::max()};
  MemoryLimit set_by{};
  /// The part of `allowed` that earlier steps still hold.
  Bytes held;
  /// Unless 0, the stacks and heaps of more threads would not fit beside `allowed`.
  int most_threads = 0;

  bool has_room_for(Bytes more) const { return more.count <= allowed.count - held.count; }
  /// Throws OutOfMemory without room. `smaller` says how to ask for less: "use fewer servers".
  void require(Bytes more, std::string_view smaller) const;
  /// The same, and then what is left while `more` is held.
  [[nodiscard]] MemoryBudget after(Bytes more, std::string_view smaller) const;
  /// For each of so many workers that run at once.
  [[nodiscard]] MemoryBudget share(int workers) const;
  /// How many threads to start where `asked` are wanted (0: every core).
  int threads_for(int asked) const;
};

/// As parallel_for, with each thread's share of `memory`. After OutOfMemory, what is left to do
/// starts again on half as many threads, so that it is thrown only if one thread has no room.
void parallel_within(const MemoryBudget& memory, std::size_t count, int threads,
                     const std::function<void(std::size_t, const MemoryBudget&)>& work);

}  // namespace railfab
