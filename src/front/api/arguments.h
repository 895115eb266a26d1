// The API's arguments as the layers take them. They go through the readers of the commands' flags
// and files, and so get the same checks. Each is located at its field's name.
#pragma once
#include <railfab/railfab.h>

#include "analysis/study/fault_flags.h"
#include "analysis/study/prediction.h"

namespace railfab {

std::vector<Text> texts_at(const std::string& field, const std::vector<std::string>& values);

CollectiveRun run_from_api(const api::Collective& collective);
std::vector<Flow> flows_from_api(const std::vector<api::Flow>& flows, const Fabric& fabric,
                                 Warnings& warnings);
FaultFlags faults_from_api(const api::Options& options);
/// Without the faults.
RunOptions options_from_api(const api::Options& options);

}  // namespace railfab
