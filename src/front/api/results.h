// The layers' results as the API's.
#pragma once
#include <railfab/railfab.h>

#include "analysis/study/path_study.h"
#include "model/physical/plant.h"

namespace railfab {

api::Diagnostic to_api(const Diagnostic& diagnostic);
std::vector<api::Diagnostic> to_api(const Warnings& warnings);
api::Design to_api(const Fabric& fabric, const Plant& plant, const Warnings& warnings);
/// Of one size.
api::Prediction to_api(const Prediction& prediction, const Warnings& warnings);
/// Of flows between GPUs.
api::PathPlan to_api(const Fabric& fabric, const PathStudy& study, const Warnings& warnings);

}  // namespace railfab
