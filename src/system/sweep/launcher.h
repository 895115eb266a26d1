// What started this process, and which cores that leaves it.
#pragma once
#include <optional>
#include <string>
#include <vector>

namespace railfab {

struct Launcher {
  int rank = 0;
  int ranks = 0;
  /// Whether it offers PMI or PMIx, through which MPI finds the other ranks.
  bool has_pmi = true;
  /// What to do if MPI does not find them.
  std::string fix;
};

/// Absent unless it started several copies of this command. A batch script or a shell in an
/// allocation is not a launch, nor is a single rank.
std::optional<Launcher> find_launcher();

struct RankPlace {
  std::string machine;
  /// Those that it may run on.
  std::vector<int> cores;
};

RankPlace own_place();

/// How many workers each rank runs: one for each core, counted once, and at least one.
std::vector<int> share_cores(const std::vector<RankPlace>& ranks);

}  // namespace railfab
