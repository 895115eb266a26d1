#include "front/app/study_runner.h"

#include "analysis/study/timed_faults.h"
#include "front/app/inputs.h"
#include "front/app/study_point.h"
#include "front/report/sweep_outcome.h"
#include "system/os/usable_memory.h"

namespace railfab {
namespace {

struct BuiltDesign {
  BuiltDesign(std::string its_key, Spec spec)
      : key(std::move(its_key)),
        cluster(std::move(spec), warnings),
        totals(plan_plant(cluster.spec, cluster.fabric, warnings).totals) {}

  std::string key;
  Warnings warnings;
  Cluster cluster;
  PlantTotals totals;
};

/// With positions, since the design's messages hold them.
std::string design_key(const StudyPoint& point) {
  std::string key = point.design_text();
  for (const StudySetting& setting : point.settings) {
    key += setting.is_flag() ? "" : to_text(setting.value.where) + '\n';
  }
  return key;
}

/// Unlike threads, workers each hold a design and a heap of their own.
MemoryBudget process_share(MemoryBudget memory, int sharers) {
  memory.allowed.count /= sharers;
  return memory;
}

std::string predict_point(StudyPoint& point, const BuiltDesign& design, int threads,
                          const MemoryBudget& memory) {
  const Cluster& cluster = design.cluster;
  Warnings warnings = design.warnings;
  // A worker is killed, not cancelled.
  Progress silent;
  PointWork work = point.read_work(warnings);
  Simulation& simulation = work.simulation;
  simulation.options.threads = threads;
  simulation.options.memory = memory;
  warn_of_unused_headend(cluster.fabric, simulation.options, warnings);
  const auto outcome_of = [&](const auto& prediction) {
    for (Diagnostic& warning : warnings) {
      warning = point.located(warning);
    }
    return point_outcome({cluster.fabric, design.totals}, prediction, warnings);
  };
  if (work.jobs) {
    apply_faults(cluster, simulation.faults, simulation.options);
    return outcome_of(predict_workload(cluster, *work.jobs, point.request.find("--hosts"),
                                       simulation.options, warnings, silent));
  }
  std::vector<Flow> flows;
  if (work.flow_file != nullptr) {
    flows = flows_in(*work.flow_file, cluster.fabric, warnings);
    simulation.flows = &flows;
  }
  return outcome_of(predict_simulation(cluster, simulation, warnings, silent));
}

}  // namespace

RunPoint study_runner(std::string study_path, StudyGrid grid, std::shared_ptr<StudyFiles> files) {
  // Neighbouring points often differ only in their workload or seed.
  return [path = std::move(study_path), grid = std::move(grid), files = std::move(files),
          memory = usable_memory(),
          last = std::shared_ptr<BuiltDesign>()](const PointOrder& order) mutable -> PointResult {
    StudyPoint point(path, grid.settings_of(order.point), *files);
    try {
      if (std::string key = design_key(point); !last || last->key != key) {
        last.reset();
        last = std::make_shared<BuiltDesign>(std::move(key), point.read_design());
      }
      return {order.point, PointEnd::done,
              predict_point(point, *last, order.threads, process_share(memory, order.sharers))};
    } catch (const OutOfMemory& error) {
      return {order.point, PointEnd::cramped, failed_point_outcome(error.diagnostic())};
    } catch (const Error& error) {
      return {order.point, PointEnd::failed,
              failed_point_outcome(point.located(error.diagnostic()))};
    }
  };
}

}  // namespace railfab
