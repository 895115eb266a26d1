#include "analysis/study/timed_faults.h"
#include "front/api/arguments.h"
#include "front/api/results.h"
#include "model/spec/spec_reader.h"
#include "system/os/files.h"
#include "system/os/named_file.h"

namespace railfab {
namespace {

/// Gives `work` what the layers take, and lets none of their errors' types out.
template <class Work>
auto call_layers(const Work& work) {
  Warnings warnings;
  Progress silent;
  try {
    return work(warnings, silent);
  } catch (const Error& error) {
    throw api::Error(to_api(error.diagnostic()));
  } catch (const std::bad_alloc&) {
    throw api::Error({.code = "out_of_memory",
                      .cause = "there is not enough memory",
                      .fix = "use fewer servers or threads, or allow the process more"});
  }
}

RunOptions simulation_options(const Cluster& cluster, const api::Options& asked) {
  RunOptions options = options_from_api(asked);
  apply_faults(cluster, faults_from_api(asked), options);
  return options;
}

/// `traffic_with` gives the traffic for some options.
template <class TrafficWith>
api::PathPlan plan_for_api(const Cluster& cluster, const api::Options& asked,
                           const TrafficWith& traffic_with) {
  return call_layers([&](Warnings& warnings, Progress& progress) {
    RunOptions options = options_from_api(asked);
    options.conditions = read_conditions(cluster, faults_from_api(asked));
    std::vector<Traffic> traffic;
    traffic.push_back(traffic_with(options, warnings, progress));
    const auto studies = study_paths(cluster, std::move(traffic), options, 0, warnings, progress,
                                     PathListing::one_list);
    return to_api(cluster.fabric, studies.front(), warnings);
  });
}

std::string one_line(const api::Diagnostic& problem) {
  const std::string where = to_text(Position{problem.file, problem.line, problem.column});
  return printable((where.empty() ? "" : where + ": ") + problem.cause +
                   (problem.fix.empty() ? "" : " (fix: " + problem.fix + ')'));
}

}  // namespace

api::Error::Error(Diagnostic diagnostic)
    : std::runtime_error(one_line(diagnostic)), diagnostic_(std::move(diagnostic)) {}

struct api::Cluster::State {
  State(Spec spec, Warnings& found) : cluster(std::move(spec), found), warnings(to_api(found)) {}

  railfab::Cluster cluster;
  std::vector<Diagnostic> warnings;
};

api::Cluster::Cluster(std::shared_ptr<const State> state) : state_(std::move(state)) {}

api::Cluster api::Cluster::load(const std::string& path,
                                const std::vector<std::string>& overrides) {
  return call_layers([&](Warnings& warnings, Progress& /*progress*/) {
    const File file = read_file(path, kLargestYamlFile);
    return Cluster(std::make_shared<State>(
        read_spec(file, texts_at("overrides", overrides), loader_beside(file)), warnings));
  });
}

api::Cluster api::Cluster::parse(const std::string& yaml,
                                 const std::vector<std::string>& overrides) {
  return call_layers([&](Warnings& warnings, Progress& /*progress*/) {
    return Cluster(std::make_shared<State>(
        read_spec({"yaml", yaml}, texts_at("overrides", overrides)), warnings));
  });
}

const std::vector<api::Diagnostic>& api::Cluster::warnings() const { return state_->warnings; }

api::Design api::Cluster::design() const {
  const auto& cluster = state_->cluster;
  return call_layers([&](Warnings& warnings, Progress& /*progress*/) {
    return to_api(cluster.fabric, plan_plant(cluster.spec, cluster.fabric, warnings), warnings);
  });
}

api::Prediction api::Cluster::simulate(const Collective& collective, const Options& options) const {
  const auto& cluster = state_->cluster;
  return call_layers([&](Warnings& warnings, Progress& progress) {
    return to_api(predict_collective(cluster, run_from_api(collective),
                                     simulation_options(cluster, options), warnings, progress),
                  warnings);
  });
}

api::Prediction api::Cluster::simulate_flows(const std::vector<Flow>& flows,
                                             const Options& options) const {
  const auto& cluster = state_->cluster;
  return call_layers([&](Warnings& warnings, Progress& progress) {
    return to_api(predict_flows(cluster, flows_from_api(flows, cluster.fabric, warnings),
                                simulation_options(cluster, options), progress),
                  warnings);
  });
}

api::PathPlan api::Cluster::plan_paths(const Collective& collective, const Options& options) const {
  const auto& cluster = state_->cluster;
  return plan_for_api(
      cluster, options, [&](const RunOptions& run, Warnings& warnings, Progress& progress) {
        return collective_traffic(cluster, run_from_api(collective), run, warnings, progress);
      });
}

api::PathPlan api::Cluster::plan_flow_paths(const std::vector<Flow>& flows,
                                            const Options& options) const {
  const auto& cluster = state_->cluster;
  return plan_for_api(
      cluster, options, [&](const RunOptions& run, Warnings& warnings, Progress& progress) {
        return flow_file_traffic(cluster, flows_from_api(flows, cluster.fabric, warnings), run,
                                 progress);
      });
}

}  // namespace railfab
