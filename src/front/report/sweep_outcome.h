// One point of a sweep, as the JSON that its database keeps.
#pragma once
#include "analysis/study/workload_prediction.h"
#include "model/physical/plant.h"
#include "model/spec/study_grid.h"

namespace railfab {

struct SweptDesign {
  const Fabric& fabric;
  const PlantTotals& totals;
};

std::string point_outcome(const SweptDesign& design, const Prediction& prediction,
                          const Warnings& warnings);
std::string point_outcome(const SweptDesign& design, const WorkloadPrediction& prediction,
                          const Warnings& warnings);
std::string failed_point_outcome(const Diagnostic& error);

/// Its value on each axis.
std::string point_labels(const StudyGrid& grid, std::size_t point);

}  // namespace railfab
