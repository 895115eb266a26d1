// Most failures of a kind are mirror images of each other, so one of each is enough to study.
#pragma once
#include <vector>

#include "analysis/study/fault_kinds.h"
#include "core/progress.h"

namespace railfab {

/// Instances of one kind that the cabling does not tell apart.
struct FaultClass {
  /// The first of them.
  std::size_t example = 0;
  std::int64_t count = 0;
  /// A cheap guess at its harm, for when there are too many classes to study: the share of their
  /// links' bandwidth that the devices around it lose, summed.
  double suspicion = 0;
};

class FaultSymmetry {
 public:
  FaultSymmetry(const Fabric& fabric, const std::vector<DeviceId>& job);

  /// In order of their examples.
  std::vector<FaultClass> classes(const FaultKind& kind, Progress& progress) const;

 private:
  std::uint64_t colour_of(ArcId arc) const;
  std::uint64_t signature(const Fault& fault) const;
  double suspicion(const Fault& fault) const;

  const Fabric& fabric_;
  IdVector<DeviceId, std::uint64_t> colours_;
};

}  // namespace railfab
