#include "core/quantity.h"
#include "front/app/inputs.h"
#include "front/report/tuning_report.h"

namespace railfab {

std::string run_tune(const Request& request, Warnings& warnings, Progress& progress) {
  constexpr int kUsualTries = 40;
  constexpr int kMostTries = 10'000;
  Request on_packets = request;
  on_packets.flags["--engine"] = {"packet"};
  const RunOptions options = run_options(on_packets, warnings);
  const Cluster cluster(load_spec(request), warnings);
  const WatchedJob job = watched_job(on_packets, cluster.fabric, warnings);
  Simulation simulation = simulation_of(request, job, options);
  if (job.flows.empty()) {
    simulation.run.sizes = {simulation.run.sizes.back()};
  }
  const auto asked = request.find("--goal");
  const TuningGoal goal = asked ? choose(*asked, "the goal", kTuningGoals).value : TuningGoal::last;
  if (goal == TuningGoal::mean && job.flows.empty()) {
    throw InputError({"usage", asked->where, "a collective has no mean over flows",
                      "add --flows, or remove --goal"});
  }
  const auto tries = request.find("--tries");
  const Tuning tuning = tune(
      cluster, simulation, goal,
      tries ? static_cast<int>(parse_integer(*tries, "--tries", {1, kMostTries})) : kUsualTries,
      warnings, progress);
  std::string output = format_tuning(tuning, request.format);
  if (tuning.was_interrupted) {
    throw Unsuccessful{std::move(output), static_cast<int>(ExitCode::interrupted)};
  }
  return output;
}

}  // namespace railfab
