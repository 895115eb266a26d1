#include "system/os/usable_memory.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/text.h"

namespace railfab {
namespace {

namespace fs = std::filesystem;

// The address space that glibc reserves for a thread: 8 MiB of stack and 64 MiB of heap.
constexpr Bytes kAddressSpaceOfThread{72 << 20};
// Threads may take one part in so many of a limited address space.
constexpr int kPartsForThreads = 8;

/// As in the kernel's admin-guide/cgroup-v2.rst and cgroup-v1/memory.rst.
struct CgroupFiles {
  /// Its field in /proc/self/cgroup.
  const char* controller;
  const char* mount;
  const char* limit;
  const char* usage;
  /// Of the keys in memory.stat that take in the groups below.
  const char* stat_prefix;
};
constexpr auto kCgroupVersions = std::to_array<CgroupFiles>({
    {"", "sys/fs/cgroup", "memory.max", "memory.current", ""},
    {"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
});

// From the line "KEY NUMBER [kB]". Absent without the file, or for a word such as "max".
std::optional<std::int64_t> kernel_figure(const fs::path& file, const std::string& key = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    if (std::int64_t number = 0;
        (key.empty() || (words >> word && word == key)) && words >> number) {
      return line.ends_with(" kB") ? number * 1024 : number;
    }
  }
  return std::nullopt;
}

void lower_to(MemoryBudget& budget, std::int64_t left, MemoryLimit limit) {
  if (left < budget.allowed.count) {
    budget.allowed = {std::max<std::int64_t>(left, 0)};
    budget.set_by = limit;
  }
}

void obey_cgroup(const fs::path& group, const CgroupFiles& files, MemoryBudget& budget) {
  const auto limit = kernel_figure(group / files.limit);
  if (!limit) {
    return;
  }
  std::int64_t used = kernel_figure(group / files.usage).value_or(0);
  // The kernel drops cached files before it kills.
  for (const std::string cache : {"active_file", "inactive_file"}) {
    used -= kernel_figure(group / "memory.stat", files.stat_prefix + cache).value_or(0);
  }
  lower_to(budget, *limit - std::max<std::int64_t>(used, 0), MemoryLimit::cgroup);
}

// Slurm sets the limit on the job's group, some levels above the task's.
void obey_cgroups(const fs::path& root, MemoryBudget& budget) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    for (const CgroupFiles& files : kCgroupVersions) {
      if (std::ranges::count(split(controllers, ','), files.controller) == 0) {
        continue;
      }
      fs::path group = root / files.mount;
      obey_cgroup(group, files, budget);
      for (const fs::path& part : fs::path(path).relative_path()) {
        obey_cgroup(group /= part, files, budget);
      }
    }
  }
}

void obey_resource_limit(int resource, std::optional<std::int64_t> used, MemoryLimit name,
                         MemoryBudget& budget) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || std::cmp_greater(limit.rlim_cur, INT64_MAX)) {
    return;
  }
  const std::int64_t left = static_cast<std::int64_t>(limit.rlim_cur) - used.value_or(0);
  const std::int64_t threads = std::min<std::int64_t>(
      left / kPartsForThreads / kAddressSpaceOfThread.count, budget.threads_for(0));
  budget.most_threads = static_cast<int>(std::max<std::int64_t>(threads, 1));
  lower_to(budget, left - (threads > 1 ? threads * kAddressSpaceOfThread.count : 0), name);
}

Bytes allocated_by_malloc() {
  const auto heap = mallinfo2();
  return {static_cast<std::int64_t>(heap.uordblks + heap.hblkhd)};
}

}  // namespace

MemoryBudget usable_memory(const std::string& root) {
  MemoryBudget budget;
  if (const auto free = kernel_figure(fs::path(root) / "proc/meminfo", "MemAvailable:")) {
    lower_to(budget, *free, MemoryLimit::machine);
  }
  obey_cgroups(root, budget);
  const fs::path status = fs::path(root) / "proc/self/status";
  obey_resource_limit(RLIMIT_AS, kernel_figure(status, "VmSize:"), MemoryLimit::address_space,
                      budget);
  obey_resource_limit(RLIMIT_DATA, kernel_figure(status, "VmData:"), MemoryLimit::data_size,
                      budget);
  budget.allocated = allocated_by_malloc;
  budget.allowed.count += std::min(allocated_by_malloc().count, INT64_MAX - budget.allowed.count);
  return budget;
}

void fit_heaps_to_address_space() {
  MemoryBudget budget;
  obey_resource_limit(RLIMIT_AS, 0, MemoryLimit::address_space, budget);
  if (budget.most_threads > 0) {
    mallopt(M_ARENA_MAX, budget.most_threads);
  }
}

}  // namespace railfab
