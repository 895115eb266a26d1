#include "system/os/usable_memory.h"

#include <gtest/gtest.h>

#include "support/temp_folder.h"

namespace railfab {
namespace {

// The heap of the test itself moves a little meanwhile.
void expect_left(const TempFolder& root, std::int64_t mebibytes, MemoryLimit limit) {
  const MemoryBudget budget = usable_memory(root.path());
  EXPECT_EQ(budget.set_by, limit);
  EXPECT_NEAR(static_cast<double>(budget.allowed.count - budget.allocated().count) / (1 << 20),
              static_cast<double>(mebibytes), 1);
}

TEST(UsableMemory, IsTheLeastThatTheMachineAndAnyCgroupAboveLeave) {
  const auto bytes = [](std::int64_t mebibytes) { return std::to_string(mebibytes << 20) + '\n'; };
  TempFolder root;
  root.write("proc/meminfo", "MemTotal:  999999 kB\nMemAvailable:  102400 kB\n");
  root.write("proc/self/cgroup", "4:cpu,memory:/slurm/job\n0::/job/task\n");
  root.write("sys/fs/cgroup/job/task/memory.max", "max\n");
  expect_left(root, 100, MemoryLimit::machine);

  root.write("sys/fs/cgroup/job/memory.max", bytes(90));
  root.write("sys/fs/cgroup/job/memory.current", bytes(50));
  root.write("sys/fs/cgroup/job/memory.stat", "inactive_file " + bytes(20));
  expect_left(root, 60, MemoryLimit::cgroup);

  root.write("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", bytes(40));
  root.write("sys/fs/cgroup/memory/slurm/memory.usage_in_bytes", bytes(10));
  expect_left(root, 30, MemoryLimit::cgroup);
}

}  // namespace
}  // namespace railfab
