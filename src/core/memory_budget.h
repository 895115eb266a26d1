// The memory that a computation may take. Each step estimates its need from its counts and asks
// before it allocates, since a process that passes a cgroup's limit is killed without a word.
#pragma once
#include <bit>
#include <functional>
#include <limits>
#include <string_view>

#include "core/error.h"
#include "core/units.h"

namespace railfab {

struct OutOfMemory : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

/// For so many of each of the types.
template <class... Types>
constexpr Bytes room_for(std::integral auto count) {
  return {static_cast<std::int64_t>(count * (sizeof(Types) + ...))};
}

/// The same in vectors that grow by doubling.
template <class... Types>
constexpr Bytes room_to_grow(std::integral auto count) {
  return room_for<Types...>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

Bytes total_of(std::initializer_list<Bytes> parts);

enum class MemoryLimit { machine, cgroup, address_space, data_size };

/// By default there is no limit.
struct MemoryBudget {
  Bytes allowed{std::numeric_limits<std::int64_t>::max()};
  MemoryLimit set_by{};
  /// Two parts of `allowed`: what is set aside, and what the process has allocated by now.
  Bytes held;
  Bytes (*allocated)() = nullptr;
  /// So many workers each take what is asked for.
  int sharers = 1;
  /// Unless 0, the stacks and heaps of more threads would not fit beside `allowed`.
  int most_threads = 0;

  bool has_room_for(Bytes more) const { return needed_with(more) <= allowed; }
  /// Throws OutOfMemory without room. `smaller` says how to ask for less: "use fewer servers".
  void require(Bytes more, std::string_view smaller) const;
  /// The same, and then what is left while `more` is set aside.
  [[nodiscard]] MemoryBudget after(Bytes more, std::string_view smaller) const;
  /// Blind to later allocations, for a step that counts its own.
  [[nodiscard]] MemoryBudget as_of_now() const;
  /// For each of so many workers that run at once.
  [[nodiscard]] MemoryBudget share(int workers) const;
  /// How many threads to start where `asked` are wanted (0: every core).
  int threads_for(int asked) const;
  Bytes needed_with(Bytes more) const;
  /// Whether room that is allocated but never written counts too.
  bool counts_spare_room() const { return set_by >= MemoryLimit::address_space; }
};

/// As parallel_for, with each thread's share of `memory`. After OutOfMemory, what is left to do
/// starts again on half as many threads, so that it is thrown only if one thread has no room.
void parallel_within(const MemoryBudget& memory, std::size_t count, int threads,
                     const std::function<void(std::size_t, const MemoryBudget&)>& work);

}  // namespace railfab
