#include "core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "support/errors.h"

namespace railfab {
namespace {

TEST(ParallelFor, CallsEachIndexOnce) {
  for (const int threads : {0, 1, 3, 16}) {
    for (const int count : {0, 1, 1000}) {
      std::vector<int> calls(count);
      parallel_for(count, threads, [&](std::size_t index) { ++calls[index]; });
      EXPECT_EQ(std::ranges::count(calls, 1), count) << threads;
    }
  }
}

TEST(ParallelFor, RethrowsTheLowestIndex) {
  const auto work = [](std::size_t index) {
    if (index >= 37) {
      throw InputError({.cause = "item " + std::to_string(index)});
    }
  };
  for (int threads = 1; threads <= 16; ++threads) {
    EXPECT_THAT(error_of([&] { parallel_for(1000, threads, work); }), HasSubstr("item 37;"));
  }
}

TEST(Parallel, CountsOnlyTheCoresThatItMayRunOn) {
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

}  // namespace
}  // namespace railfab
