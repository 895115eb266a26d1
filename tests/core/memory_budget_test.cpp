#include "core/memory_budget.h"

#include <gmock/gmock.h>

#include <atomic>

namespace railfab {
namespace {

constexpr Bytes mebibytes(std::int64_t count) { return {count << 20}; }

TEST(MemoryBudget, CountsWhatIsAllocatedSetAsideAndShared) {
  const MemoryBudget whole{.allowed = mebibytes(110),
                           .set_by = MemoryLimit::cgroup,
                           .allocated = [] { return mebibytes(10); }};
  const MemoryBudget each = whole.after(mebibytes(30), "").share(3);
  EXPECT_TRUE(each.has_room_for(mebibytes(20)));
  EXPECT_TRUE(each.as_of_now().has_room_for(mebibytes(20)));
  try {
    each.require(mebibytes(21), "ask for less");
    FAIL();
  } catch (const OutOfMemory& error) {
    EXPECT_EQ(error.diagnostic().cause,
              "this needs about 113 MiB of memory, and the cgroup's limit leaves it 110 MiB");
    EXPECT_THAT(error.diagnostic().fix, ::testing::MatchesRegex("ask for less; or .*--mem"));
  }
}

TEST(MemoryBudget, WorkGoesOnWithFewerThreadsUntilOneHasNoRoom) {
  const MemoryBudget memory{.allowed = mebibytes(110)};
  std::vector<std::atomic<int>> runs(100);
  const auto work = [&](std::size_t index, const MemoryBudget& share) {
    share.require(mebibytes(static_cast<std::int64_t>(index) + 1), "");
    ++runs.at(index);
  };
  parallel_within(memory, 100, 8, work);
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), 100);
  EXPECT_THROW(parallel_within(memory, 101, 8, work), OutOfMemory);
}

}  // namespace
}  // namespace railfab
