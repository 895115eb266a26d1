#include "analysis/study/placeable_jobs.h"

#include "analysis/study/workload_prediction.h"
#include "core/host_list_writer.h"
#include "core/random.h"
#include "model/fabric/naming.h"
#include "plan/workload/workload_plan.h"

namespace railfab {
namespace {

constexpr std::int64_t kMostListedAllToAllPairs = 1 << 22;

void visit_stream(std::size_t job, const Stream& stream, double times, const VisitTransfer& visit) {
  for (const Connection& connection : stream.connections) {
    visit(job, connection, times * stream.bytes * connection.load);
  }
}

SeatingTimes times_of_one(const Prediction& prediction) {
  const Seconds time = prediction.results.back().time.mean;
  return {time, {time}, prediction.load_balancing};
}

JobNeeds needs_of(const Fabric& fabric, const JobSpec& job, std::uint64_t seed) {
  JobNeeds needs{job.name, job.where, job.hosts, servers_wanted(fabric, job), job.servers_of};
  needs.seed = seed;
  needs.is_pinned = std::holds_alternative<FlowsSpec>(job.work);
  if (const auto* collective = std::get_if<CollectiveSpec>(&job.work)) {
    needs.is_all_to_all = collective_named(collective->name).kind == CollectiveKind::alltoall;
  }
  return needs;
}

class PlaceableWorkload : public PlaceableJobs {
 public:
  PlaceableWorkload(const Cluster& cluster, Workload workload, std::uint64_t seed,
                    Warnings& warnings, Progress& progress)
      : cluster_(cluster),
        workload_(std::move(workload)),
        warnings_(warnings),
        progress_(progress) {
    for (const JobSpec& job : workload_) {
      needs.push_back(needs_of(cluster.fabric, job, draw(seed, needs.size())));
    }
  }

  void for_each_transfer(const Seating& seating, const RunOptions& options,
                         const VisitTransfer& visit) const override {
    PhaseMaker maker(cluster_.fabric, traffic_settings(cluster_.spec, options, warnings_),
                     progress_);
    const auto plans = plan_workload(seated(seating), {}, maker, warnings_);
    for (std::size_t job = 0; job < plans.size(); ++job) {
      std::vector<double> calls(plans[job].phases.size());
      for (const Span& span : plans[job].spans) {
        for (const auto [phase, count] : span.calls) {
          calls[phase] += count;
        }
      }
      for (std::size_t phase = 0; phase < calls.size(); ++phase) {
        for (const Stream& stream : plans[job].phases[phase].streams) {
          visit_stream(job, stream, calls[phase], visit);
        }
      }
    }
  }

  SeatingTimes predict(const Seating& seating, const RunOptions& options) const override {
    const auto prediction =
        predict_workload(cluster_, seated(seating), {}, options, warnings_, progress_);
    SeatingTimes times = times_of_one(prediction.overall);
    times.jobs.clear();
    for (const JobResult& job : prediction.jobs) {
      times.jobs.push_back(job.time.mean);
    }
    return times;
  }

 private:
  Workload seated(const Seating& seating) const {
    Workload jobs = workload_;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (!needs[job].is_pinned && !needs[job].servers_of) {
        jobs[job].hosts = {compact_host_list(plain_names(cluster_.fabric, seating[job])),
                           jobs[job].where};
        jobs[job].order.reset();
      }
    }
    return jobs;
  }

  const Cluster& cluster_;
  Workload workload_;
  Warnings& warnings_;
  Progress& progress_;
};

class PlaceableCollective : public PlaceableJobs {
 public:
  PlaceableCollective(const Cluster& cluster, CollectiveRun run, std::uint64_t seed,
                      Warnings& warnings, Progress& progress)
      : cluster_(cluster), run_(std::move(run)), warnings_(warnings), progress_(progress) {
    run_.sizes = {run_.sizes.back()};
    needs = {{.name = std::string(run_.collective->name),
              .servers = run_.placement.servers,
              .is_all_to_all = run_.collective->kind == CollectiveKind::alltoall,
              .seed = seed}};
  }

  void for_each_transfer(const Seating& seating, const RunOptions& options,
                         const VisitTransfer& visit) const override {
    const Forwarding forwarding(cluster_.fabric, kBackend, options.conditions);
    const Job job = job_for(cluster_, forwarding, seated(seating), options, warnings_);
    const Collective& collective = *run_.collective;
    const Bytes size = collective.actual_size(run_.sizes.back(), job.ranks);
    const Schedule schedule =
        traffic_of(job, collective, choose_algorithm(job, collective, size).algorithm);
    if (needs.front().is_all_to_all && schedule.connections > kMostListedAllToAllPairs) {
      throw TooLarge({.code = "limit", .cause = "this all-to-all has too many queue pairs"});
    }
    schedule.for_each(progress_, [&](const Stream& stream) {
      visit_stream(0, stream, static_cast<double>(size.count), visit);
    });
  }

  SeatingTimes predict(const Seating& seating, const RunOptions& options) const override {
    return times_of_one(
        predict_collective(cluster_, seated(seating), options, warnings_, progress_));
  }

  double bytes_between_servers(int servers) const override {
    const auto& used = run_.placement.gpus_per_server;
    const int gpus = used ? used->value : cluster_.fabric.servers.gpus;
    const Bytes size = run_.collective->actual_size(run_.sizes.back(), servers * gpus);
    return static_cast<double>(size.count) * gpus / servers;
  }

 private:
  CollectiveRun seated(const Seating& seating) const {
    CollectiveRun run = run_;
    run.servers = seating.front();
    return run;
  }

  const Cluster& cluster_;
  CollectiveRun run_;
  Warnings& warnings_;
  Progress& progress_;
};

class PlaceableFlows : public PlaceableJobs {
 public:
  PlaceableFlows(const Cluster& cluster, std::vector<Flow> flows, const Position& where,
                 std::uint64_t seed, Progress& progress)
      : cluster_(cluster), flows_(std::move(flows)), progress_(progress) {
    GpuId last{};
    for (const Flow& flow : flows_) {
      last = std::max({last, flow.source, flow.destination});
    }
    if (last == kNoId<GpuId>) {
      throw InputError({.where = where,
                        .cause = "these flows go to or from a node, which cannot be placed",
                        .fix = "give only flows between GPU ranks"});
    }
    const int servers = static_cast<int>(index_of(cluster.fabric.server_of(last))) + 1;
    needs = {{.name = "flows", .where = where, .servers = {{servers, where}}, .seed = seed}};
  }

  void for_each_transfer(const Seating& seating, const RunOptions& options,
                         const VisitTransfer& visit) const override {
    const Forwarding forwarding(cluster_.fabric, kBackend, options.conditions);
    const bool pxn =
        options.pxn.value_or(cluster_.fabric.networks[kBackend].cross_rail != CrossRail::allowed);
    const std::vector<Flow> flows = seated(seating);
    flow_schedule(forwarding, flows, pxn, options.qps.value_or(1))
        .for_each(progress_, [&](const Stream& stream) { visit_stream(0, stream, 1, visit); });
  }

  SeatingTimes predict(const Seating& seating, const RunOptions& options) const override {
    return times_of_one(predict_flows(cluster_, seated(seating), options, progress_));
  }

 private:
  std::vector<Flow> seated(const Seating& seating) const {
    const std::vector<GpuId> gpus = gpus_on(cluster_.fabric, seating.front());
    std::vector<Flow> flows = flows_;
    for (Flow& flow : flows) {
      flow.source = gpus[index_of(flow.source)];
      flow.destination = gpus[index_of(flow.destination)];
    }
    return flows;
  }

  const Cluster& cluster_;
  std::vector<Flow> flows_;
  Progress& progress_;
};

}  // namespace

std::unique_ptr<PlaceableJobs> placeable_workload(const Cluster& cluster, Workload workload,
                                                  std::uint64_t seed, Warnings& warnings,
                                                  Progress& progress) {
  return std::make_unique<PlaceableWorkload>(cluster, std::move(workload), seed, warnings,
                                             progress);
}

std::unique_ptr<PlaceableJobs> placeable_collective(const Cluster& cluster, CollectiveRun run,
                                                    std::uint64_t seed, Warnings& warnings,
                                                    Progress& progress) {
  return std::make_unique<PlaceableCollective>(cluster, std::move(run), seed, warnings, progress);
}

std::unique_ptr<PlaceableJobs> placeable_flows(const Cluster& cluster, std::vector<Flow> flows,
                                               const Position& where, std::uint64_t seed,
                                               Progress& progress) {
  return std::make_unique<PlaceableFlows>(cluster, std::move(flows), where, seed, progress);
}

}  // namespace railfab
