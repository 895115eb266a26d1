#include "plan/workload/expert_load.h"
#include "support/clusters.h"
#include "support/errors.h"
#include "support/predictions.h"
#include "support/workloads.h"

namespace railfab {
namespace {

constexpr double kGiB = 1 << 30;
constexpr double kLineBytes = kLine * 1e9;

std::unique_ptr<Cluster> small_rails(int servers, std::string_view rest = "") {
  return cluster_of(fmt::format("count: {}, gpus: 8, nics: 8, nic_speed: 400G", servers),
                    "switch: {ports: 64, speed: 400G}", rest);
}

std::unique_ptr<Cluster> small_fat_tree() {
  return cluster_of("count: 16, gpus: 2, nics: 2, nic_speed: 400G",
                    "topology: fat-tree, switch: {ports: 8, speed: 400G}");
}

void expect_seconds(Seconds time, double expected) {
  EXPECT_NEAR(time.count(), expected, expected * 1e-3);
}

TEST(Workloads, ACollectiveJobTakesWhatTheCollectiveDoes) {
  const auto cluster = small_rails(4);
  for (const Collective& collective : collectives()) {
    const std::string name(collective.name);
    for (const Bytes size : {Bytes{1 << 12}, Bytes{1LL << 33}}) {
      const auto expected =
          predict(*cluster, name.c_str(), {.trials = 1}, size).results[0].time.mean;
      const auto job = predict_job(
          *cluster, fmt::format("kind: collective, collective: {}, size: {}", name, size.count));
      EXPECT_NEAR(job.time.mean / expected, 1, 0.03) << name << ' ' << size.count;
    }
  }
}

// On each NIC, one job's queue pair to each of 3 servers meets the other's to 1. They have 2
// channels for each peer.
TEST(Workloads, JobsShareALinkByTheirQueuePairs) {
  const auto cluster =
      cluster_of("count: 4, gpus: 1, nic_speed: 100G", "switch: {ports: 64, speed: 400G}");
  const auto jobs =
      predict_jobs(*cluster,
                   "{name: a, kind: collective, collective: sendrecv, size: 8G}, "
                   "{kind: collective, collective: alltoall, size: 1T, servers_of: a}")
          .jobs;
  EXPECT_NEAR(jobs.front().slowdown(), 4, 0.5);
}

TEST(Workloads, ALateRankHoldsUpItsCollective) {
  const auto cluster = small_rails(2);
  const std::string job = "kind: collective, collective: all_reduce, size: 1G";
  expect_seconds(predict_job(*cluster, job + ", late: {rank: 15, by: 20ms}").time.mean,
                 predict_job(*cluster, job).time.mean.count() + 0.02);
  EXPECT_THAT(
      error_of<InfeasibleError>([&] { predict_job(*cluster, job + ", late: {rank: 16, by: 1s}"); }),
      HasSubstr("from 0 to 15"));
}

TEST(Workloads, JobsOnOneLinkShareItWhileBothRun) {
  const auto cluster = small_rails(2);
  const auto slowdown_of_first = [&](const std::string& first, const std::string& second) {
    const auto jobs =
        fmt::format("{{kind: flows, file: a, {}}}, {{kind: flows, file: a, {}}}", first, second);
    return predict_jobs(*cluster, jobs, {}, "src,dst,bytes\n0,8,8G\n").jobs.front().slowdown();
  };
  EXPECT_NEAR(slowdown_of_first("repeat: 1", "repeat: 1"), 2, 1e-3);
  EXPECT_NEAR(slowdown_of_first("repeat: 1", "start: 1s"), 1, 1e-6);
  EXPECT_NEAR(slowdown_of_first("repeat: 100", "repeat: 25"), 1.25, 1e-3);
  EXPECT_NEAR(slowdown_of_first("repeat: 100", "repeat: auto"), 2, 1e-3);
}

TEST(Workloads, TheGraphOfJobsThatShareNothingAgreesWithTheirSums) {
  const std::string job =
      "{kind: training, model: mixtral-8x7b, sequence: 2048, batch: 32, servers: 4, repeat: 3, "
      "tensor_parallel: 2, context_parallel: 2, expert_parallel: 8, pipeline_parallel: 2, "
      "interleave: 2, overlap: [context, data]}";
  for (const JobResult& result : predict_jobs(*small_rails(8), fmt::format("{0}, {0}", job)).jobs) {
    EXPECT_NEAR(result.slowdown(), 1, 1e-6);
    for (const auto& [name, parallelism] : kParallelisms) {
      EXPECT_GT(result.exposed(parallelism).count(), 0) << name;
    }
  }
}

TEST(Workloads, PlannedPathsKeepScatteredJobsApartAndHashingDoesNot) {
  const auto cluster = small_fat_tree();
  const std::string job =
      "{kind: collective, collective: all_gather, size: 8G, servers: 8, placement: scattered, "
      "repeat: "
      "3}";
  RunOptions hashed = using_lb(LoadBalancing::ecmp);
  hashed.trials = 16;
  for (const JobResult& result :
       predict_jobs(*cluster, fmt::format("{0}, {0}", job), hashed).jobs) {
    EXPECT_GT(result.slowdown(), 1.02);
  }
  for (const JobResult& result :
       predict_jobs(*cluster, fmt::format("{0}, {0}", job), using_lb(LoadBalancing::srv6)).jobs) {
    EXPECT_NEAR(result.slowdown(), 1, 1e-3);
  }
}

TEST(Workloads, EveryJobsPartsAddUpAndRespectTheBound) {
  const auto cluster = small_fat_tree();
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const auto prediction = predict_jobs(
        *cluster,
        "{kind: training, model: {like: mixtral-8x7b, layers: 8}, sequence: 512, batch: 32, "
        "servers: 8, "
        "placement: scattered, pipeline_parallel: 2, interleave: 2, expert_parallel: 4, skew: 2, "
        "late: {rank: 0, by: 1ms}},"
        "{kind: experts, model: mixtral-8x7b, tokens: 512, servers: 4, placement: scattered, "
        "repeat: "
        "20},"
        "{kind: kv-cache, model: llama-3-8b, prompt: 1024, placement: scattered, layer_by_layer: "
        "on}",
        {.seed = seed, .trials = 2});
    for (const JobResult& job : prediction.jobs) {
      expect_seconds(job.compute + job.bubble + job.lateness + job.exposed(),
                     job.time.mean.count());
      EXPECT_GE(job.alone.mean, job.least_time * (1 - 1e-6));
      EXPECT_GE(job.slowdown(), 1 - 1e-6);
      EXPECT_GE(prediction.overall.results[0].time.mean, job.end() * (1 - 1e-9));
    }
  }
}

TEST(Workloads, ACheckpointFillsTheStorageNodesLinks) {
  // 16 GPUs do not divide over 3 nodes.
  const auto cluster = small_rails(2, "storage: {shared_with: backend, nodes: 3, node_nics: 2}");
  RunOptions sprayed = using_lb(LoadBalancing::spray);
  expect_seconds(
      predict_jobs(*cluster, "{kind: checkpoint, size: 600G}", sprayed).jobs[0].time.mean,
      600 * kGiB / (6 * kLineBytes));
}

TEST(Workloads, ACheckpointSlowsOthersOnlyOnASharedNetwork) {
  const std::string jobs =
      "{name: a, kind: collective, collective: all_gather, size: 8G}, {kind: checkpoint, size: 1T, "
      "servers_of: a}";
  const auto slowdown = [&](std::string_view storage) {
    return predict_jobs(*small_rails(4, storage), jobs).jobs.front().slowdown();
  };
  EXPECT_GT(slowdown("storage: {shared_with: backend, nodes: 8, node_nics: 2}"), 1.1);
  EXPECT_EQ(slowdown("storage: {switch: {ports: 64, speed: 400G}, nics: 2, nodes: 8}"), 1);
}

TEST(Workloads, AKvCacheAddsItsTimeOnTheWireToTheFirstToken) {
  const auto cluster = small_rails(3);
  const std::string job = "kind: kv-cache, model: llama-3-70b, prompt: 32768, compute_time: 1s";
  // Each GPU holds one head's keys and values, and two prefill servers feed one that decodes.
  const double wire = 2 * (32768.0 * 80 * 2 * 128 * 2) / kLineBytes;
  const JobResult whole = predict_job(*cluster, job);
  expect_seconds(whole.exposed(), wire);
  expect_seconds(whole.time.mean, 1 + wire);
  expect_seconds(predict_job(*cluster, job + ", layer_by_layer: on").exposed(), wire / 80);
}

TEST(Workloads, TheBusiestExpertSetsTheTimeOfDispatchAndCombine) {
  const auto cluster =
      cluster_of("count: 8, gpus: 1, nics: 1, nic_speed: 400G", "switch: {ports: 64, speed: 400G}");
  const auto time = [&](double skew) {
    return predict_job(
               *cluster,
               fmt::format("kind: experts, model: mixtral-8x7b, tokens: 1e6, skew: {}", skew))
        .time.mean;
  };
  EXPECT_NEAR(std::ranges::max(expert_shares(8, {8}, 2.5, 1)), 2.5 / 8, 1e-9);
  const double into_each = 7 * (1e6 * 2 * 4096 * 2) / 8;
  EXPECT_GE(time(1).count(), 2 * into_each / kLineBytes);
  EXPECT_NEAR(time(2.5) / time(1), 2.5, 0.01);
}

TEST(Workloads, JobsTakeTheServersThatOthersLeave) {
  const auto cluster = small_rails(8);
  const std::string job = "kind: collective, collective: all_gather, size: 1M";
  const auto prediction = predict_jobs(
      *cluster, fmt::format("{{{0}, servers: 3}}, {{{0}}}, {{{0}, hosts: 'gpu[001-002]'}}", job));
  EXPECT_EQ(prediction.jobs[1].servers, 3);
  EXPECT_EQ(prediction.overall.servers, 8);
  EXPECT_THAT(error_of<InfeasibleError>(
                  [&] { predict_jobs(*cluster, fmt::format("{{{0}}}, {{{0}}}", job)); }),
              HasSubstr("leave no server for 'collective-2'"));
}

}  // namespace
}  // namespace railfab
