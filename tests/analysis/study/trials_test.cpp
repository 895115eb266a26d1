#include "analysis/study/trials.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "plan/routing/ecmp.h"
#include "support/clusters.h"
#include "support/flows.h"
#include "support/predictions.h"

namespace railfab {
namespace {

// Two leaves of 8 hosts, with a spine for each of their 8 uplinks; each host of one sends to the
// other.
class EightFlowsOnEightUplinks : public testing::Test {
 protected:
  Trials launch(int trials, int threads) {
    const Schedule schedule = flow_schedule(forwarding, flows, false, 1);
    return run_trials(*cluster, forwarding, schedule, {.trials = trials, .threads = threads}, true,
                      progress);
  }

  std::unique_ptr<Cluster> cluster =
      cluster_of("count: 16, gpus: 1", "spines: 8, switch: {ports: 16, speed: 400G, latency: 0ns}");
  Forwarding forwarding{cluster->fabric, kBackend};
  std::vector<Flow> flows{flow(0, 8),  flow(1, 9),  flow(2, 10), flow(3, 11),
                          flow(4, 12), flow(5, 13), flow(6, 14), flow(7, 15)};
  Progress progress;
};

// Exact values over all 8^8 outcomes; the tolerances are four standard errors.
TEST_F(EightFlowsOnEightUplinks, FinishAsBallsFallIntoBins) {
  constexpr int kTrials = 20'000;
  double clean = 0;
  double busiest = 0;
  double efficiency = 0;
  for (const Outcome& outcome : launch(kTrials, 0).outcomes) {
    const double slowdown = outcome.finish.count() * kLine;
    clean += slowdown < 1.5 ? 1 : 0;
    busiest += slowdown;
    efficiency += 1 / slowdown;
  }
  EXPECT_NEAR(clean / kTrials, 0.002403, 0.0014);
  EXPECT_NEAR(busiest / kTrials, 2.597, 0.02);
  EXPECT_NEAR(efficiency / kTrials, 0.410, 0.003);
}

TEST_F(EightFlowsOnEightUplinks, LeaveAThirdOfTheUplinksIdle) {
  constexpr int kTrials = 10'000;
  const Fabric& fabric = cluster->fabric;
  double idle = 0;
  Path path;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::set<ArcId> used;
    for (std::uint32_t host = 0; host < 8; ++host) {
      const LinkId from{host};
      const LinkId to{host + 8};
      hash_path(forwarding, fabric.links[from].b.device, fabric.links[to].b.device,
                roce_tuple(cluster->addresses.host_address(from),
                           cluster->addresses.host_address(to), 0, trial),
                path);
      used.insert(path.front());
    }
    idle += 1 - static_cast<double>(used.size()) / 8;
  }
  EXPECT_NEAR(idle / kTrials, std::pow(7.0 / 8, 8), 0.005);
}

TEST_F(EightFlowsOnEightUplinks, FinishAlikeOnAnyNumberOfThreads) {
  EXPECT_TRUE(std::ranges::equal(launch(50, 1).outcomes, launch(50, 5).outcomes, {},
                                 &Outcome::finish, &Outcome::finish));
}

TEST(Spread, PercentilesAreNearestRanks) {
  std::vector<Seconds> times;
  for (int second = 200; second > 0; --second) {
    times.emplace_back(second);
  }
  const Spread spread = spread_of(times);
  EXPECT_EQ(spread.mean.count(), 100.5);
  EXPECT_EQ(spread.p5.count(), 10);
  EXPECT_EQ(spread.p50.count(), 100);
  EXPECT_EQ(spread.p95.count(), 190);
  EXPECT_EQ(spread.p99.count(), 198);
}

}  // namespace
}  // namespace railfab
