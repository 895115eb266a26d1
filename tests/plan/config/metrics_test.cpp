#include "plan/config/metrics.h"

#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "support/clusters.h"
#include "support/dice.h"
#include "support/errors.h"
#include "support/rendered.h"

namespace railfab {
namespace {

Spec monitored_spec(const std::string& rest) {
  return spec_of("count: 2", "switch: {ports: 64, speed: 400G}", rest);
}

TEST(Metrics, TheTableIsInTheEnumsOrderAndNamesEachSeriesOnce) {
  const Spec spec = monitored_spec("");
  std::set<std::string> selectors;
  std::set<std::string> keys;
  for (const SignalRow& row : signal_rows()) {
    EXPECT_EQ(&signal_row(row.value), &row) << row.name;
    EXPECT_TRUE(selectors.insert(metric_of(spec, row.value).selector()).second) << row.name;
    EXPECT_TRUE(keys.insert(canonical(row.name)).second) << row.name;
  }
}

TEST(Metrics, FollowTheCollectivesPriorityAndTheSpecsOwnNames) {
  const Spec spec = monitored_spec(
      "qos: {classes: {collective: {priority: 4}}}\n"
      "monitoring:\n  match: {cluster: 'a\"b\\'}\n  labels: {gpu-host: Hostname}\n  metrics:\n"
      "    switch_speed: {name: ifHighSpeed, scale: 125000}\n"
      "    queue_drops: {name: drops, match: {tc: 'uc{priority}'}}\n"
      "    switch_errors: errs\n");
  const auto selector = [&](Signal signal) { return metric_of(spec, signal).selector(); };
  EXPECT_EQ(selector(Signal::roce_drops),
            R"(node_ethtool_received_prio4_discards{cluster="a\"b\\"})");
  EXPECT_EQ(selector(Signal::queue_drops), R"(drops{cluster="a\"b\\",tc="uc4"})");
  EXPECT_EQ(selector(Signal::switch_errors), R"(errs{cluster="a\"b\\",type="error"})");
  EXPECT_EQ(metric_of(spec, Signal::switch_speed).scale, 125000);
  EXPECT_EQ(metric_of(spec, Signal::gpu_xid).device_label, "Hostname");
  EXPECT_EQ(metric_of(spec, Signal::nic_state).device_label, "instance");
}

TEST(Metrics, RefuseWhatPrometheusWouldAndUnknownKeys) {
  for (const auto& [section, says] : std::vector<std::pair<std::string, std::string>>{
           {"metrics: {nic_sent_byte: a}", "nic_sent_bytes"},
           {"metrics: {nic_state: 'up{a=\"b\"}'}", "cannot name a metric"},
           {"metrics: {nic_state: {scale: 0}}", "scale"},
           {"labels: {hots: a}", "host"},
           {"labels: {host: 'a) or vector(1'}", "cannot name a label"},
           {"match: {__name__: a}", "cannot name a label"},
           {R"(match: {a: "b\nc"})", "one line"},
           {"match: cluster", "must be a map"}}) {
    const std::string text = "monitoring: {" + section + "}";
    EXPECT_THAT(error_of([&] { metric_of(monitored_spec(text), Signal::gpu_xid); }),
                AllOf(HasSubstr("spec.yaml:3:"), HasSubstr(says)));
  }
}

TEST(Metrics, NameAPortAsEachExporterDoes) {
  const auto cluster = cluster_of(
      "count: 4, gpus: 2, nic_ports: 2", "switch: {ports: 16, speed: 200G}, os: sonic, tiers: 2",
      "hosts: {rdma_devices: [mlx5_4, mlx5_9], interfaces: [a0, a1, b0, b1]}");
  const Fabric& fabric = cluster->fabric;
  const auto name = [&](Reporter reporter, ArcId arc) {
    return is_reported(fabric, reporter, arc)
               ? exported_port(cluster->spec, fabric, cluster->addresses, reporter, arc)
               : "none";
  };
  const ArcId last = fabric.arcs_from(DeviceId{0}).back();
  EXPECT_EQ(name(Reporter::rdma_port, last), "mlx5_9/2");
  EXPECT_EQ(name(Reporter::host_interface, last), "b1");
  EXPECT_EQ(name(Reporter::switch_port, reversed(last)), "Ethernet0");
  for (const Reporter other : {Reporter::linux_switch_port, Reporter::session, Reporter::ib_port}) {
    EXPECT_EQ(name(other, reversed(last)), "none");
  }
}

// PromQL's pattern and the function must cut every name alike.
TEST(Metrics, DeviceKeysDropTheTcpPortAndOnlyTheNeedlessDomain) {
  for (const auto& [names, key] : {std::pair("'a.x,b.x'", "a"), std::pair("'a.x,a.y'", "a.x")}) {
    const auto cluster =
        cluster_of(std::string("names: ") + names, "switch: {ports: 64, speed: 400G}");
    const DeviceKeys keys(cluster->fabric);
    for (const char* instance : {"a.x", "a.x:9100", "a.x.example.org", "a.x.example.org:9100"}) {
      EXPECT_EQ(keys.of(instance), key);
    }
    const std::regex pattern(keys.pattern());
    Dice dice(1);
    for (int trial = 0; trial < 200; ++trial) {
      std::string name = "h";
      for (int part = dice.between(0, 5); part > 0; --part) {
        name += dice.pick({"a", "-", "7", ".b"});
      }
      name += dice.pick({"", ":9100"});
      std::smatch groups;
      ASSERT_TRUE(std::regex_match(name, groups, pattern)) << name;
      EXPECT_EQ(groups[1], keys.of(name)) << name;
    }
  }
}

TEST(PrometheusTarget, OnlyThePortLabelsGrowWithTheCluster) {
  const auto files = [](int servers) {
    return rendered("prometheus", fmt::format("servers: {{count: {}}}\nbackend: {{switch: {{ports: "
                                              "32, speed: 400G}}, tiers: 2}}",
                                              servers));
  };
  const Folder small = files(2);
  const Folder large = files(40);
  EXPECT_EQ(small.at("prometheus/rules.yml"), large.at("prometheus/rules.yml"));
  EXPECT_EQ(small.at("prometheus/dashboard.json"), large.at("prometheus/dashboard.json"));
  EXPECT_THAT(large.at("prometheus/ports.prom"), HasSubstr("device=\"gpu040\""));
}

TEST(PrometheusTarget, NamesInAnotherScriptKeepTwoDesignsApart) {
  const auto rules = [](const std::string& name) {
    return rendered(
               "prometheus",
               "servers: {count: 2}\nbackend: {switch: {ports: 64, speed: 400G}}\nname: " + name)
        .at("prometheus/rules.yml");
  };
  EXPECT_TRUE(rules("東京") != rules("大阪"));
}

TEST(PrometheusTarget, ThresholdsFollowThePolicy) {
  const std::string rules =
      rendered("prometheus",
               "servers: {count: 2}\nbackend: {switch: {ports: 64, speed: 400G}}\n"
               "qos: {ecn: {kmin: 100K, kmax: 500K, pmax: 20%}, dcqcn: {increase_period: 100us},"
               " classes: {checkpoint: {priority: 4}}}")
          .at("prometheus/rules.yml");
  // At 200K the curve is a quarter of the way to 20%.
  EXPECT_THAT(rules, AllOf(HasSubstr("> 0) > 0.05\n"), HasSubstr("} > 10000\n"),
                           HasSubstr("prio3_discards"), HasSubstr("prio4_discards")));
}

}  // namespace
}  // namespace railfab
