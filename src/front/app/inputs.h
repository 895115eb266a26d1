// From a request's text to what the layers below take.
#pragma once
#include "analysis/study/comparison.h"
#include "front/app/request.h"

namespace railfab {

/// The spec that the first argument names, with --set applied.
Spec load_spec(const Request& request);
File load_spec_file(const std::string& path);
/// Files that the spec names are found beside it.
Spec parse_spec(const File& file, const std::vector<Text>& overrides);

RunOptions run_options(const Request& request);

/// Predicts the flow file of --flows, or else the collective that the flags describe. Without
/// --collective, it runs each of `defaults`.
Predict workload(const Request& request, std::vector<CollectiveRun> defaults, Warnings& warnings,
                 Progress& progress);

}  // namespace railfab
