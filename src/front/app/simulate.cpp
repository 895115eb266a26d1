#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/app/packet_simulation.h"
#include "front/app/workload_command.h"
#include "front/report/against_report.h"
#include "front/report/explanation_report.h"
#include "system/os/files.h"

namespace railfab {
namespace {

bool sets_nccl_version(const Text& assignment) {
  return canonical(split(assignment.value, '=').front()) == canonical("nccl.version");
}

std::string simulate_against(const Request& request, const Text& log, Warnings& warnings,
                             Progress& progress) {
  refuse_beside(request, "--against",
                {"--flows", "--workload", "--explain", "--output", "--pcap", "--corrupt", "--flap",
                 "--stall"});
  const AgainstOptions asked{collective_runs(request, {CollectiveRun{}}).front(),
                             run_options(request, warnings), fault_flags(request),
                             std::ranges::any_of(request.all("--set"), sets_nccl_version)};
  const Spec spec = load_spec(request);
  return format_against(
      predict_against(spec, read_file(log.value, kLargestLog), asked, warnings, progress),
      request.format);
}

ExplainOptions explain_options(const Request& request, const File& spec_file) {
  const auto flag = request.find("--explain");
  const Explain mode = flag ? choose(*flag, "--explain", kExplainModes).value : Explain::when_quick;
  return {request.find("--output") ? Explain::always : mode, mode,
          [&](const std::string& assignment) {
            auto overrides = request.all("--set");
            overrides.push_back({assignment, {"--set"}});
            return parse_spec(spec_file, overrides);
          }};
}

}  // namespace

std::string run_simulate(const Request& request, Warnings& warnings, Progress& progress) {
  if (const auto log = request.find("--against")) {
    return simulate_against(request, *log, warnings, progress);
  }
  if (request.find("--workload")) {
    refuse_beside(request, "--workload", {"--explain"});
    return simulate_workload(request, warnings, progress);
  }
  const RunOptions options = run_options(request, warnings);
  const File spec_file = load_spec_file(request.arguments.front());
  const Cluster cluster(parse_spec(spec_file, request.all("--set")), warnings);
  warn_of_unused_headend(cluster.fabric, options, warnings);
  const WatchedJob job = watched_job(request, cluster.fabric, warnings);
  Simulation simulation = simulation_of(request, job, options);
  if (simulation.options.packets) {
    refuse_beside(request, "--engine packet", {"--explain"});
    return simulate_packets(request, cluster, std::move(simulation), warnings, progress);
  }
  const Explanation explanation =
      explain(cluster, simulation, explain_options(request, spec_file), warnings, progress);
  if (request.find("--output") && explanation.links) {
    write_outputs(
        request,
        {{"prediction.json", format_explanation(cluster.fabric, explanation, Format::json)},
         {"utilization.csv", utilization_csv(cluster.fabric, *explanation.links)}},
        warnings, progress);
  }
  return format_explanation(cluster.fabric, explanation, request.format);
}

}  // namespace railfab
