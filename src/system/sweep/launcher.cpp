#include "system/sweep/launcher.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <map>

namespace railfab {
namespace {

/// Linux's largest NR_CPUS.
constexpr int kMostCores = 8192;

bool has_variable(const char* name) { return std::getenv(name) != nullptr; }

/// 0 if it is not set.
int number_variable(const char* name) {
  int number = 0;
  if (const char* text = std::getenv(name)) {
    std::from_chars(text, text + std::strlen(text), number);
  }
  return number;
}

Launcher innermost_launcher() {
  // mpirun comes first, since it may itself run in a Slurm step.
  if (has_variable("OMPI_COMM_WORLD_SIZE")) {
    return {number_variable("OMPI_COMM_WORLD_RANK"), number_variable("OMPI_COMM_WORLD_SIZE"), true,
            "use the mpirun of the Open MPI that librailfab-mpi.so loads; ldd shows which"};
  }
  // Only steps have this variable. `srun --pty` gives the terminal to one task alone.
  if (number_variable("SLURM_STEP_NUM_TASKS") > 1 && !has_variable("SLURM_PTY_PORT")) {
    return {number_variable("SLURM_PROCID"), number_variable("SLURM_STEP_NUM_TASKS"),
            has_variable("PMIX_RANK") || has_variable("PMI_RANK"),
            "add --mpi=pmix to srun, or use mpirun inside the allocation"};
  }
  // MPICH's and Intel's. Unnoticed, each of their ranks would run the whole study.
  return {number_variable("PMI_RANK"),
          has_variable("SLURM_PTY_PORT") ? 1 : number_variable("PMI_SIZE"), true,
          "use Open MPI's mpirun, or srun --mpi=pmix"};
}

}  // namespace

std::optional<Launcher> find_launcher() {
  const Launcher launcher = innermost_launcher();
  return launcher.ranks > 1 ? std::optional(launcher) : std::nullopt;
}

RankPlace own_place() {
  utsname names{};
  uname(&names);
  RankPlace place{names.nodename};
  std::array<cpu_set_t, kMostCores / CPU_SETSIZE> allowed{};
  sched_getaffinity(0, sizeof allowed, allowed.data());
  for (int core = 0; core < kMostCores; ++core) {
    if (CPU_ISSET_S(core, sizeof allowed, allowed.data())) {
      place.cores.push_back(core);
    }
  }
  // Not every Slurm binds a job to its cores. Under mpirun the figure is that of mpirun's daemon.
  const int granted = number_variable("SLURM_CPUS_ON_NODE");
  if (granted > 0 && granted < std::ssize(place.cores) && !has_variable("OMPI_COMM_WORLD_SIZE")) {
    place.cores.resize(granted);
  }
  return place;
}

std::vector<int> share_cores(const std::vector<RankPlace>& ranks) {
  std::map<std::pair<std::string_view, int>, std::vector<std::size_t>> claims;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    for (const int core : ranks[rank].cores) {
      claims[{ranks[rank].machine, core}].push_back(rank);
    }
  }
  std::vector<int> workers(ranks.size());
  for (const auto& [core, claimants] : claims) {
    ++workers[std::ranges::min(claimants, {}, [&](std::size_t rank) { return workers[rank]; })];
  }
  std::ranges::replace(workers, 0, 1);
  return workers;
}

}  // namespace railfab
