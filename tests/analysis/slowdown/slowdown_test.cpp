#include "analysis/slowdown/slowdown.h"

#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

/// Two hours of eight servers under two leaves. Whatever changes does so after the first hour.
class Slowdown : public ::testing::Test {
 protected:
  static constexpr Instant kStart{Seconds{1'772'539'200}};
  static Instant at(int minute) { return kStart + std::chrono::minutes{minute}; }

  using Labels = std::map<std::string, std::string, std::less<>>;

  /// A gauge's levels, or a counter's rates.
  void put(const std::string& name, Labels labels, double early, double late) {
    const bool is_counter =
        name.ends_with("_total") || name.ends_with("_TOTAL") || name.starts_with("node_ethtool");
    labels["__name__"] = name;
    TimeSeries& series = all.emplace_back(TimeSeries{labels});
    for (int minute = 0; minute <= 120; ++minute) {
      const double count = 60 * (early * std::min(minute, 60) + late * std::max(minute - 60, 0));
      const double level = minute < 60 ? early : late;
      series.samples.push_back({at(minute), is_counter ? count : level});
    }
  }
  static Labels nic(int server) {
    return {{"instance", fmt::format("gpu{:03}.example.org:9100", server)},
            {"device", "mlx5_0"},
            {"port", "1"}};
  }
  static Labels gpu(int server) {
    return {{"instance", fmt::format("gpu{:03}:9400", server)}, {"gpu", "0"}};
  }
  static Labels port(const char* device, const char* name) {
    return {{"instance", device}, {"device", name}};
  }
  void send(std::initializer_list<int> servers, double early_GBps, double late_GBps) {
    for (const int server : servers) {
      put("node_infiniband_port_data_transmitted_bytes_total", nic(server), early_GBps * 1e9,
          late_GBps * 1e9);
    }
  }
  void run(const std::string& id, std::initializer_list<int> servers, int start = -600,
           std::optional<int> end = {}, const char* name = "train") {
    AccountedJob& job = jobs.emplace_back(AccountedJob{.id = id, .name = name, .start = at(start)});
    job.end = end ? std::optional(at(*end)) : std::nullopt;
    job.is_completed = end.has_value();
    for (const int server : servers) {
      job.nodes.push_back(fmt::format("gpu{:03}", server));
    }
  }
  void run_slowed_job() {
    run("1", {1, 2, 5, 6});
    send({1, 2, 5, 6}, 20, 12);
  }

  /// Each cause as "code device:port".
  std::vector<std::string> causes() {
    const ExportedNames names(cluster.get());
    const Timeline timeline(at(20), at(100), 1);
    Recorder recorder(names, timeline);
    for (const TimeSeries& series : all) {
      recorder.add(series, "r.json");
    }
    Progress progress;
    result = explain_slowdown(
        {cluster.get(), names, timeline, std::move(recorder).finish(warnings), jobs},
        std::array{&collective_named({"all_reduce"})}, warnings, progress);
    std::vector<std::string> found;
    found.reserve(result.causes.size());
    for (const SlowdownCause& cause : result.causes) {
      found.push_back(
          fmt::format("{} {}:{}", cause.finding.code, cause.finding.device, cause.finding.port));
    }
    return found;
  }

  std::unique_ptr<Cluster> cluster =
      cluster_of("count: 8, gpus: 1, nics: 1, nic_speed: 100G",
                 "switch: {ports: 8, speed: 100G}, topology: fat-tree, tiers: 2");
  std::vector<TimeSeries> all;
  std::vector<AccountedJob> jobs;
  Warnings warnings;
  SlowdownDiagnosis result;
};

TEST_F(Slowdown, AHalvedLinkCostsARingHalfOfItsBandwidth) {
  run_slowed_job();
  put("node_infiniband_rate_bytes_per_second", nic(2), 12.5e9, 6.25e9);
  put("node_network_speed_bytes", port("leaf01", "swp2"), 12.5e9, 6.25e9);
  ASSERT_THAT(causes(), ElementsAre("port_slow gpu002:nic0"));
  const SlowdownCause& cause = result.causes[0];
  EXPECT_EQ(cause.since, at(60));
  EXPECT_EQ(cause.finding.severity, Severity::error);
  EXPECT_EQ(cause.finding.evidence.size(), 2);
  EXPECT_NEAR(cause.measured_loss.value_or(0), 0.4, 1e-6);
  EXPECT_NEAR(cause.simulated_loss.value_or(0), 0.5, 0.06);
  EXPECT_EQ(result.verdict(), SlowdownVerdict::network);
}

TEST_F(Slowdown, AFaultOffItsPathsDoesNotTakeTheBlame) {
  run_slowed_job();
  put("node_infiniband_rate_bytes_per_second", nic(3), 12.5e9, 6.25e9);
  put("DCGM_FI_DEV_SM_CLOCK", gpu(5), 2000, 1200);
  ASSERT_THAT(causes(), ElementsAre("gpu_throttled gpu005:GPU0", "port_slow gpu003:nic0"));
  EXPECT_EQ(result.verdict(), SlowdownVerdict::not_the_network);
  EXPECT_NEAR(result.causes[0].simulated_loss.value_or(0), 0.4, 1e-6);
  EXPECT_EQ(result.causes[1].finding.severity, Severity::warning);
}

TEST_F(Slowdown, AFaultElsewhereDoesNotSetTheVerdict) {
  run_slowed_job();
  put("node_infiniband_rate_bytes_per_second", nic(3), 12.5e9, 6.25e9);
  EXPECT_THAT(causes(), ElementsAre("unexplained_slowdown :", "port_slow gpu003:nic0"));
  EXPECT_EQ(result.verdict(), SlowdownVerdict::unexplained);
}

TEST_F(Slowdown, ADeadSpineIsOneFinding) {
  run_slowed_job();
  for (const char* leaf : {"leaf01", "leaf02"}) {
    put("node_network_up", port(leaf, "swp5"), 1, 0);
    put("node_network_up", port(leaf, "swp6"), 1, 0);
  }
  ASSERT_THAT(causes(), ElementsAre("lost_uplinks spine01:"));
  EXPECT_THAT(result.causes[0].finding.message, HasSubstr("4 links are down"));
}

TEST_F(Slowdown, PausesAreNamedWhereTheyAreSent) {
  run_slowed_job();
  Labels pauses = port("leaf01", "swp2");
  pauses["type"] = "pause";
  put("sonic_interface_receive_errs_total", pauses, 0, 2000);
  pauses["device"] = "swp5";
  put("sonic_interface_transmit_errs_total", pauses, 0, 9000);
  ASSERT_THAT(causes(), ElementsAre("host_pauses gpu002:nic0", "congestion_pauses leaf01:swp5"));
  EXPECT_EQ(result.causes[1].finding.follows_from, "host_pauses at gpu002:nic0");
}

TEST_F(Slowdown, AJobThatMovedOntoAnOldFaultIsToldSo) {
  run("1", {1, 2}, -600, 59);
  run("2", {3, 4}, 60);
  send({1, 2}, 10, 0);
  send({3, 4}, 0, 5);
  put("node_infiniband_rate_bytes_per_second", nic(4), 6.25e9, 6.25e9);
  ASSERT_THAT(causes(), ElementsAre("port_slow gpu004:nic0"));
  EXPECT_FALSE(result.causes[0].since);
  EXPECT_EQ(result.slowed.at(0).earlier.value_or(AccountedJob{}).id, "1");
}

TEST_F(Slowdown, OtherWorkAndOldFaultsAreNoSlowdown) {
  run("1", {1, 2}, -600, 59);
  run("2", {1, 2}, 60, {}, "eval");
  send({1, 2}, 10, 3);
  put("node_infiniband_rate_bytes_per_second", nic(1), 6.25e9, 6.25e9);
  put("DCGM_FI_DEV_XID_ERRORS", gpu(1), 79, 79);
  put("DCGM_FI_DEV_XID_ERRORS", gpu(2), 0, 31);
  put("DCGM_FI_DEV_SM_CLOCK", gpu(2), 2000, 1500);
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Slowdown, NeedsNeitherASpecNorSacct) {
  cluster.reset();
  send({1, 2}, 20, 12);
  send({3, 4}, 20, 20);
  put("DCGM_FI_DEV_XID_ERRORS", gpu(2), 0, 79);
  EXPECT_THAT(causes(), ElementsAre("gpu_xid gpu002:GPU0"));
  EXPECT_THAT(result.slowed.at(0).job.nodes, ElementsAre("gpu001", "gpu002"));
  EXPECT_THAT(result.unseen, ::testing::IsSupersetOf({"jobs", "paths", "switches"}));
}

TEST_F(Slowdown, SacctAloneShowsALongerRunOnScatteredServers) {
  run("1", {1, 2, 3, 4}, -20, 10);
  run("2", {1, 5, 3, 7}, 50, 90);
  EXPECT_THAT(causes(), ElementsAre("scattered_placement :"));
  EXPECT_NEAR(result.slowed.at(0).loss(), 0.25, 1e-6);
}

TEST_F(Slowdown, ErrorsThatALinkMayHaveExplainNothing) {
  run_slowed_job();
  put("node_network_receive_errs_total", port("leaf01", "swp2"), 0, 0.05);
  EXPECT_THAT(causes(), ElementsAre("link_errors leaf01:swp2"));
  EXPECT_EQ(result.verdict(), SlowdownVerdict::unexplained);
  put("DCGM_FI_DEV_SM_CLOCK", gpu(5), 2000, 1200);
  EXPECT_THAT(causes(), ElementsAre("gpu_throttled gpu005:GPU0", "link_errors leaf01:swp2"));
}

TEST_F(Slowdown, ACostlyFaultMayComeWellBeforeTheSlowdown) {
  run_slowed_job();
  put("node_infiniband_rate_bytes_per_second", nic(2), 12.5e9, 6.25e9);
  for (TimedValue& sample : all.back().samples) {
    sample.time -= std::chrono::minutes{15};
  }
  ASSERT_THAT(causes(), ElementsAre("port_slow gpu002:nic0"));
  EXPECT_EQ(result.causes[0].finding.severity, Severity::error);
}

TEST_F(Slowdown, AServerThatFallsSilentIsNamed) {
  run("1", {1, 2, 3});
  send({1, 2, 3}, 20, 0);
  all.back().samples.resize(61);
  EXPECT_THAT(causes(), ElementsAre("server_silent gpu003:"));
}

TEST_F(Slowdown, WithoutSacctAFallIsToldButIsNoFinding) {
  send({1, 2}, 20, 12);
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_EQ(result.verdict(), SlowdownVerdict::unexplained);
}

TEST_F(Slowdown, JobsThatDoNotCoverTheTrafficAreWarnedOf) {
  run("1", {1, 2}, 480);
  send({1, 2}, 20, 12);
  causes();
  EXPECT_THAT(warnings.at(0).fix, HasSubstr("TZ"));
}

TEST_F(Slowdown, ASecondScraperDoesNotDoubleTheTraffic) {
  run("1", {1, 2});
  send({1, 2, 1}, 20, 20);
  all.back().labels["replica"] = "b";
  all.back().samples.resize(60);
  put("DCGM_FI_DEV_SM_CLOCK", {{"instance", "10.0.0.7:9400"}}, 1, 1);
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_THAT(warnings.at(0).cause, HasSubstr("10.0.0.7:9400"));
}

}  // namespace
}  // namespace railfab
