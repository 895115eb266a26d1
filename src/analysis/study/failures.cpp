#include "analysis/study/failures.h"

#include <fmt/format.h>

#include <atomic>

#include "analysis/study/fault_symmetry.h"

namespace railfab {
namespace {

constexpr std::int64_t kConnectionsInSurvey = 1 << 19;
constexpr std::int64_t kConnectionsInScenario = 1 << 23;
// Measuring one class is a few passes over every link.
constexpr std::size_t kLinkVisitsPerRow = 1 << 20;

/// A row before its worst instance is known.
struct Lineup {
  FailureScope scope;
  FaultKind kind;
  std::vector<FaultClass> classes;
};

FailureScope scope_of(const Fabric& fabric, const std::string& name, const FaultKind& kind,
                      const Fault& fault) {
  const bool is_cabling =
      kind.component == Component::link || kind.component == Component::transceiver;
  if (is_cabling || kind.component == Component::nic) {
    const bool at_host = std::ranges::any_of(
        fault.links, [&](LinkId link) { return fabric.is_host(fabric.links[link].a.device); });
    const char* side = at_host ? "host" : "fabric";
    return {name, fabric.network_of(fault.links.front()), is_cabling ? side : ""};
  }
  const bool is_role = fault.devices.size() == 1 && fabric.devices[fault.devices[0]].role == name;
  return {name, is_role ? fabric.devices[fault.devices[0]].network : kNoId<NetworkId>};
}

std::vector<Lineup> line_up(const Fabric& fabric, FaultKinds& kinds, const FaultSymmetry& symmetry,
                            std::vector<std::string>& notes, Progress& progress) {
  std::vector<Lineup> lineups;
  const auto names = kinds.names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    progress.report("listing failures", static_cast<double>(i) / static_cast<double>(names.size()));
    FaultKind kind;
    try {
      kind = kinds.kind(names[i]);
    } catch (const InfeasibleError& error) {
      notes.push_back(fmt::format("Skipped each {}: {}.", names[i], error.diagnostic().cause));
    }
    for (const FaultClass& found : symmetry.classes(kind, progress)) {
      const FailureScope scope = scope_of(fabric, names[i], kind, kind.fault_of(found.example));
      auto lineup = std::ranges::find(lineups, scope, &Lineup::scope);
      if (lineup == lineups.end()) {
        lineup = lineups.insert(lineup, {scope, kind});
      }
      lineup->classes.push_back(found);
    }
  }
  return lineups;
}

Conditions conditions_after(const Fabric& fabric, const Fault& fault) {
  Conditions conditions;
  fault.apply(fabric, conditions);
  return conditions;
}

void add_outcomes(const Fabric& fabric, const Conditions& conditions, const JobMeter& meter,
                  const MemoryBudget& memory, FailureCase& result, Progress& progress) {
  Damage& damage = result.damage;
  result.routing = routing_recovery(fabric, conditions, damage);
  result.restart = meter.restart(conditions, damage.restart_servers, memory, progress);
  if (damage.job_loss == JobLoss::path && meter.keeps_its_routes(conditions, progress)) {
    damage.job_loss = JobLoss::none;
    result.instances_stopping_job = 0;
  }
  // The cables may hang together where the routing does not.
  if (!result.restart.obstacle.empty()) {
    damage.job_loss = damage.job_loss == JobLoss::none ? JobLoss::path : damage.job_loss;
    damage.restart_servers.clear();
  }
}

FailureCase worst_of(const Fabric& fabric, Lineup lineup, const DamageGauge& gauge,
                     const JobMeter& meter, const MemoryBudget& memory, Progress& progress) {
  FailureCase worst{lineup.scope, "", 0, 0};
  for (const FaultClass& each : lineup.classes) {
    worst.instances += each.count;
  }
  const std::size_t affordable = std::max<std::size_t>(kLinkVisitsPerRow / fabric.links.size(), 2);
  if (lineup.classes.size() > affordable) {
    std::ranges::stable_sort(lineup.classes, std::greater{}, &FaultClass::suspicion);
    lineup.classes.resize(affordable);
  }
  std::size_t example = 0;
  for (const FaultClass& each : lineup.classes) {
    progress.check();
    Damage damage = gauge.measure(conditions_after(fabric, lineup.kind.fault_of(each.example)));
    worst.instances_stopping_job += damage.job_loss == JobLoss::none ? 0 : each.count;
    if (worst.instances_covered == 0 || is_worse(damage, worst.damage)) {
      worst.damage = std::move(damage);
      example = each.example;
    }
    worst.instances_covered += each.count;
  }
  worst.name = lineup.kind.name_of(example);
  add_outcomes(fabric, conditions_after(fabric, lineup.kind.fault_of(example)), meter, memory,
               worst, progress);
  if (worst.damage.job_loss != JobLoss::none) {
    worst.instances_stopping_job = std::max<std::int64_t>(worst.instances_stopping_job, 1);
  }
  return worst;
}

FailureStudy study_of(const JobMeter& meter) {
  return {.job_gpus = meter.gpus(),
          .job_servers = static_cast<int>(meter.servers().size()),
          .healthy = meter.healthy(),
          .notes = meter.notes()};
}

}  // namespace

FailureStudy survey_failures(const Cluster& cluster, const WatchedJob& job,
                             const RunOptions& options, Warnings& warnings, Progress& progress) {
  const Fabric& fabric = cluster.fabric;
  const JobMeter meter(cluster, job, options, kConnectionsInSurvey, warnings, progress);
  FailureStudy study = study_of(meter);
  FaultKinds kinds(cluster);
  const std::vector<Lineup> lineups =
      line_up(fabric, kinds, FaultSymmetry(fabric, meter.servers()), study.notes, progress);
  const DamageGauge gauge(fabric, meter.servers());

  study.cases.resize(lineups.size());
  std::atomic<int> finished = 0;
  parallel_within(options.memory, lineups.size(), options.threads,
                  [&](std::size_t i, const MemoryBudget& share) {
                    study.cases[i] = worst_of(fabric, lineups[i], gauge, meter, share, progress);
                    progress.report("failing each kind",
                                    ++finished / static_cast<double>(lineups.size()));
                  });

  std::vector<Exposure> exposures;
  for (std::size_t i = 0; i < lineups.size(); ++i) {
    const FailureCase& row = study.cases[i];
    if (const auto component = lineups[i].kind.component) {
      exposures.push_back({*component, static_cast<double>(row.instances_stopping_job) *
                                           static_cast<double>(row.instances) /
                                           static_cast<double>(row.instances_covered)});
    }
  }
  for (const auto& [component, rate] : cluster.spec.reliability.failures_per_year) {
    if (std::ranges::find(exposures, component, &Exposure::component) == exposures.end()) {
      study.notes.push_back(fmt::format("The rate for each {} is not used: the cluster has none.",
                                        row_of(kComponents, component).name));
    }
  }
  study.yearly = estimate_yearly_loss(cluster.spec.reliability, exposures, study.job_gpus);
  std::ranges::stable_sort(study.cases, is_worse, &FailureCase::damage);
  return study;
}

FailureStudy study_scenario(const Cluster& cluster, const FaultFlags& flags, const WatchedJob& job,
                            const RunOptions& options, Warnings& warnings, Progress& progress) {
  const Conditions conditions = read_conditions(cluster, flags, options);
  const JobMeter meter(cluster, job, options, kConnectionsInScenario, warnings, progress);
  std::vector<std::string> words;
  for (const auto* texts : {&flags.failed, &flags.slowed}) {
    for (const Text& text : *texts) {
      words.push_back(
          fmt::format("{} {}", texts == &flags.failed ? "--fail" : "--slow", text.value));
    }
  }
  FailureCase result{.scope = {"scenario"},
                     .name = fmt::format("{}", fmt::join(words, " ")),
                     .damage = DamageGauge(cluster.fabric, meter.servers()).measure(conditions)};
  add_outcomes(cluster.fabric, conditions, meter, options.memory, result, progress);
  result.instances_stopping_job = result.damage.job_loss == JobLoss::none ? 0 : 1;

  FailureStudy study = study_of(meter);
  study.is_scenario = true;
  study.cases.push_back(std::move(result));
  return study;
}

}  // namespace railfab
