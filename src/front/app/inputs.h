// From a request's text to what the layers below take.
#pragma once
#include "analysis/study/changes.h"
#include "analysis/study/comparison.h"
#include "analysis/study/failure_job.h"
#include "analysis/study/fault_flags.h"
#include "front/app/request.h"
#include "model/spec/spec_reader.h"
#include "system/os/named_file.h"

namespace railfab {

/// The spec that the first argument names, with --set applied.
Spec load_spec(const Request& request);
File load_spec_file(const std::string& path);
Spec parse_spec(const File& file, const std::vector<Text>& overrides);

/// --env overrides --env-file.
RunOptions run_options(const Request& request, Warnings& warnings);

/// For a command that runs one case: --headend means nothing without SRv6.
void warn_of_unused_headend(const Fabric& fabric, const RunOptions& options, Warnings& warnings);

FaultFlags fault_flags(const Request& request);

/// Each of `runs` as the flags change it; with --collective, only that one.
std::vector<CollectiveRun> collective_runs(const Request& request, std::vector<CollectiveRun> runs);

/// Refused if there is no memory for them.
std::vector<Flow> flows_in(const File& file, const Fabric& fabric, Warnings& warnings);
/// The file of --flows, which was given.
std::vector<Flow> load_flows(const Request& request, const Fabric& fabric, Warnings& warnings);

/// Throws if any of `others` is given too.
void refuse_beside(const Request& request, std::string_view given,
                   std::initializer_list<const char*> others);

/// Predicts the file of --workload or --flows, or else the collective that the flags describe.
/// Without --collective, it runs each of `defaults`. --fail and --slow apply to each cluster in
/// turn.
Predict workload(const Request& request, std::vector<CollectiveRun> defaults, Warnings& warnings,
                 Progress& progress);

/// The same flags, for a command that runs the job itself. By default, the standard runs.
WatchedJob watched_job(const Request& request, const Fabric& fabric, Warnings& warnings);

/// Of the job's flows, which it refers to, or else of its first run.
Simulation simulation_of(const Request& request, const WatchedJob& job, RunOptions options);

}  // namespace railfab
