#pragma once
#include <map>
#include <string>
#include <vector>

#include "core/units.h"
#include "system/os/descriptor.h"
#include "system/store/database.h"

namespace railfab {

/// A point of the study, in the order of its grid.
struct GridPoint {
  /// Points with the same inputs have the same id, in any study.
  std::string id;
  /// JSON: its value on each axis.
  std::string labels;
};

struct StoredPoint {
  std::string id;
  std::string inputs;
  bool is_done = false;
  /// JSON.
  std::string outcome;
};

/// A sweep's results, which this object holds against other sweeps. Each call is one transaction,
/// so others can read the file meanwhile.
class SweepFile {
 public:
  /// Creates the file if it is missing.
  explicit SweepFile(std::string path);

  /// Makes this the current grid. No result is removed. Returns whether each stored point is done,
  /// by id.
  std::map<std::string, bool> begin(const std::vector<GridPoint>& grid);
  /// Only a failure is ever replaced. Returns false, having saved none, while a reader holds the
  /// file.
  bool try_to_save(const std::vector<StoredPoint>& points);
  /// Of all that `outcomes` gives.
  Bytes size_of_outcomes();
  /// For each point of the grid, which must all be stored.
  std::vector<std::string> outcomes();

 private:
  void save(const std::vector<StoredPoint>& points);

  std::string path_;
  Descriptor lock_;
};

}  // namespace railfab
