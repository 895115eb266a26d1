#include "support/clusters.h"
#include "support/errors.h"
#include "support/flows.h"
#include "support/predictions.h"

namespace railfab {
namespace {

constexpr const char* kRails = "switch: {ports: 64, speed: 400G}";
constexpr const char* kFatTree = "topology: fat-tree, switch: {ports: 64, speed: 400G}";

TEST(Prediction, OnRailsTheNicsSetThePace) {
  const auto cluster = cluster_of("count: 32", kRails);
  for (const auto* ring : {"all_reduce", "all_gather", "reduce_scatter"}) {
    EXPECT_NEAR(busbw(predict(*cluster, ring)), 8 * kLine, 0.01);
  }
  const Prediction alltoall = predict(*cluster, "alltoall");
  EXPECT_NEAR(busbw(alltoall), kLine * 255 / 248, 0.01);
  EXPECT_EQ(alltoall.results[0].limit.kind, "nic");
  EXPECT_NEAR(busbw(predict(*cluster_of("count: 32, nics: 4", kRails), "all_reduce")), 4 * kLine,
              0.01);
}

TEST(Prediction, NvlinkSetsThePaceOfOneServerAndOfFastNics) {
  const Prediction alone = predict(*cluster_of("count: 1", kRails), "all_reduce");
  EXPECT_NEAR(busbw(alone), 370, 0.2);
  EXPECT_EQ(alone.results[0].limit.kind, "scale_up");
  // A GPU sends 7 of the 8 rings over NVLink, and one over its NIC.
  const auto fast = cluster_of("count: 4, nic_speed: 800G", "switch: {ports: 64, speed: 800G}");
  EXPECT_NEAR(busbw(predict(*fast, "all_reduce")), 370.0 * 8 / 7, 0.2);
}

TEST(Prediction, OversubscriptionCostsItsRatioWhateverTheRouting) {
  // 6 servers a leaf, so 48 NICs send 144 of their 191 parts through 16 uplinks.
  const auto cluster = cluster_of("count: 24", fmt::format("oversubscription: 3:1, {}", kFatTree));
  const auto ideal = [](double line) { return line * 16 / 48 * 191 / 144; };
  RunOptions spray = using_lb(LoadBalancing::spray);
  RunOptions srv6 = using_lb(LoadBalancing::srv6);
  spray.pxn = srv6.pxn = false;
  const Prediction sprayed = predict(*cluster, "alltoall", spray);
  EXPECT_NEAR(busbw(sprayed), ideal(kLine), 0.01);
  EXPECT_NEAR(sprayed.busbw_GBps(sprayed.results[0], sprayed.results[0].least_time), ideal(kLine),
              0.01);
  EXPECT_EQ(sprayed.results[0].limit.kind, "fabric");
  EXPECT_NEAR(busbw(predict(*cluster, "alltoall", srv6)), ideal(kSrv6Line), 0.01);
}

// The reference shares come from throwing balls into bins, apart from this code.
TEST(Prediction, EcmpOnAFatTreeLosesWhatCollisionsCost) {
  const auto cluster = cluster_of("count: 32", kFatTree);
  const Prediction ring = predict(*cluster, "all_reduce", {.trials = 300});
  EXPECT_NEAR(busbw(ring) / (8 * kLine), 0.57, 0.02);
  EXPECT_EQ(ring.results[0].limit.kind, "collision");
  EXPECT_GT(busbw(predict(*cluster, "all_reduce", {.qps = 4})) / (8 * kLine), 0.97);
  const double ideal = kLine * 255 / 248;
  EXPECT_NEAR(busbw(predict(*cluster, "alltoall", {.pxn = false, .trials = 8})) / ideal, 0.92,
              0.02);
  EXPECT_NEAR(busbw(predict(*cluster, "alltoall", {.pxn = true})) / ideal, 0.70, 0.03);
  EXPECT_NEAR(busbw(predict(*cluster, "all_reduce", using_lb(LoadBalancing::srv6))), 8 * kSrv6Line,
              0.01);
  EXPECT_NEAR(busbw(predict(*cluster, "all_reduce", using_lb(LoadBalancing::spray))), 8 * kLine,
              0.01);
}

TEST(Prediction, NeverBeatsItsCapacityBoundNorFallsWithSize) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto cluster = cluster_of(
        fmt::format("count: {}, gpus: {}, nics: {}, scale_up: {{bandwidth: {} GB/s}}",
                    dice.between(2, 20), dice.pick({1, 2, 4}), dice.pick({1, 2, 4}),
                    dice.pick({30, 450})),
        fmt::format(
            "topology: {}, oversubscription: {}:1, planes: {}, switch: {{ports: 12, speed: 400G}}",
            dice.pick({"fat-tree", "rail-optimized"}), dice.between(1, 3), dice.pick({1, 2})));
    RunOptions options =
        using_lb(dice.pick({LoadBalancing::ecmp, LoadBalancing::spray, LoadBalancing::srv6}));
    options.pxn = dice.one_in(2);
    options.qps = dice.between(1, 3);
    options.trials = 2;
    Warnings warnings;
    Progress progress;
    const CollectiveRun run{&collectives()[dice.between(0, 3)],
                            doubling_sizes(Bytes{8}, Bytes{1LL << 34})};
    Seconds before{};
    for (const SizeResult& result :
         predict_collective(*cluster, run, options, warnings, progress).results) {
      EXPECT_GE(result.time.p5, result.least_time);
      EXPECT_GE(result.time.mean * (1 + 1e-9), std::exchange(before, result.time.mean));
    }
  }
}

TEST(Prediction, SmallMessagesTakeNcclsHopLatencies) {
  // Launch, then 2 x 14 hops inside servers and 2 x 1 between them.
  const Prediction tiny = predict(*cluster_of("count: 2", kRails), "all_reduce", {}, Bytes{8});
  EXPECT_NEAR(Microseconds{tiny.results[0].time.mean}.count(), 6.6 + 28 * 1.0 + 2 * 2.7, 0.01);
  EXPECT_EQ(tiny.results[0].limit.kind, "latency");
}

TEST(Prediction, FlagsOverrideVariablesWhichOverrideTheSpec) {
  const auto cluster =
      cluster_of("count: 2", kRails, "nccl: {env: {NCCL_IB_QPS_PER_CONNECTION: 2}}");
  RunOptions options;
  EXPECT_EQ(predict(*cluster, "all_reduce", options).nccl.qps, 2);
  options.env = {{"NCCL_IB_QPS_PER_CONNECTION", {"3"}}};
  EXPECT_EQ(predict(*cluster, "all_reduce", options).nccl.qps, 3);
  options.qps = 4;
  EXPECT_EQ(predict(*cluster, "all_reduce", options).nccl.qps, 4);
}

TEST(FlowPrediction, ALateFlowSharesALinkAndThenHasItAlone) {
  const auto cluster =
      cluster_of("count: 3, gpus: 1", "switch: {ports: 8, speed: 400G, latency: 2us}");
  const double alone_us = 1e6 / kLine;
  const auto flows = predict(*cluster, {flow(0, 2), flow(1, 2, 1'000'000'000, alone_us / 2)}).flows;
  EXPECT_NEAR(Microseconds{flows[0].finish}.count(), 1.5 * alone_us + 2, 0.01);
  EXPECT_NEAR(Microseconds{flows[1].finish}.count(), 2 * alone_us + 2, 0.01);
}

TEST(FlowPrediction, NamesTheLinkThatWasBusyLongestAndBoundsALateStart) {
  const auto cluster = cluster_of("count: 3", kRails);
  EXPECT_THAT(
      predict(*cluster, {flow(0, 8), flow(16, 8, 2'000'000'000)}).results[0].limit.description,
      HasSubstr("to the NIC at gpu002:nic0"));
  EXPECT_NEAR(predict(*cluster, {flow(0, 8, 1'000'000'000, 1e6)}).results[0].least_time.count(),
              1 + 1 / kLine, 1e-9);
}

TEST(Prediction, SaysWhenTheProtocolCostsBandwidth) {
  const Prediction ring =
      predict(*cluster_of("count: 32", kRails), "all_reduce", {}, Bytes{512 << 20});
  EXPECT_THAT(ring.results[0].limit.description, HasSubstr("92% efficiency"));
}

TEST(Prediction, ExtraNicsNeverMakeARingSlowerThanOneAGpu) {
  for (const int nics : {9, 10, 12, 16}) {
    EXPECT_GT(
        busbw(predict(*cluster_of(fmt::format("count: 4, nics: {}", nics), kRails), "all_reduce")),
        8 * kLine)
        << nics;
  }
}

TEST(FlowPrediction, PxnTakesAFlowOffTheSpines) {
  const auto cluster = cluster_of("count: 32", "switch: {ports: 64, speed: 400G, latency: 1ms}");
  const auto switches_crossed = [&](bool pxn) {
    return (predict(*cluster, {flow(0, 9)}, {.pxn = pxn}).flows[0].finish.count() - 1 / kLine) /
           1e-3;
  };
  EXPECT_NEAR(switches_crossed(false), 3, 1e-3);
  EXPECT_NEAR(switches_crossed(true), 1, 1e-3);
}

}  // namespace
}  // namespace railfab
