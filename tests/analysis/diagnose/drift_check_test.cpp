// Running configs as edits of the rendered ones. The lab's test has real FRR's.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "plan/config/configs.h"
#include "support/clusters.h"
#include "support/pasted_evidence.h"

namespace railfab {
namespace {

class Drift : public ::testing::Test {
 protected:
  std::string rendered(const std::string& path) const {
    Warnings ignored;
    Progress progress;
    const Deployment deployment(*cluster, ignored);
    const auto files = render_targets(deployment.plans(), {}, ignored, progress);
    return std::ranges::find(files, path, &File::path)->content;
  }

  /// What the findings quote, and the codes of the remarks.
  std::vector<std::string> drift_in(const std::string& text) const {
    std::vector<std::string> lines;
    for (const Finding& finding : pasted::diagnosis_of({{"paste", text}}, cluster.get()).findings) {
      if (finding.evidence.empty()) {
        lines.push_back(finding.code);
      }
      for (const Quote& quote : finding.evidence) {
        lines.push_back(finding.device + ' ' + quote.text);
      }
    }
    return lines;
  }

  std::unique_ptr<Cluster> cluster =
      cluster_of("count: 4, gpus: 2", "switch: sn5600, tiers: 2, uplinks: 2, os: sonic");
};

TEST_F(Drift, AnEditOfFrrIsQuotedWithoutItsPassword) {
  const std::string config = rendered("leaf01/frr.conf");
  EXPECT_THAT(drift_in(config + "fpm address 127.0.0.1\nline vty\n"), ::testing::IsEmpty());
  EXPECT_THAT(
      drift_in(replace_all(config, " neighbor FABRIC bfd\n", " neighbor FABRIC password s3\n")),
      ::testing::ElementsAre(
          "leaf01 missing: neighbor FABRIC bfd (in router bgp 4201000001)",
          "leaf01 not rendered: neighbor FABRIC password (hidden) (in router bgp 4201000001)"));
}

TEST_F(Drift, WhatACutConfigLacksIsNoDrift) {
  const std::string config = "Current configuration:\n" + rendered("leaf01/frr.conf");
  const std::string half = config.substr(0, config.find("router bgp"));
  EXPECT_THAT(drift_in(half), ::testing::Contains("config_not_compared"));
  EXPECT_THAT(pasted::faults_of({{"paste", half}}, cluster.get()), ::testing::IsEmpty());
  EXPECT_THAT(pasted::faults_of({{"paste", half + "end\n"}}, cluster.get()),
              ::testing::ElementsAre("config_differs leaf01"));
}

TEST_F(Drift, SonicsOwnAdditionsAndOrderAreNoDrift) {
  auto db = nlohmann::json::parse(rendered("leaf02/config_db.json"));
  db["DEVICE_METADATA"]["localhost"]["mac"] = "00:00:5e:00:53:01";
  db["FEATURE"]["lldp"]["state"] = "enabled";
  db["PORT"]["Ethernet0"]["tpid"] = "0x8100";
  db["PORT"]["Ethernet512"] = {{"admin_status", "down"}, {"mtu", "9100"}};
  auto& hash = db["SWITCH_HASH"]["GLOBAL"]["ecmp_hash"];
  std::swap(hash[0], hash[1]);
  EXPECT_THAT(drift_in(db.dump(4) + '\n'), ::testing::IsEmpty());

  db["PORT"]["Ethernet0"]["mtu"] = "1500";
  db["STATIC_ROUTE"]["10.9.0.0/16"] = nlohmann::json::object();
  EXPECT_THAT(drift_in(db.dump(4) + '\n'),
              ::testing::ElementsAre("leaf02 missing: mtu: 9000 (in PORT, Ethernet0)",
                                     "leaf02 not rendered: mtu: 1500 (in PORT, Ethernet0)",
                                     "leaf02 not rendered: 10.9.0.0/16 (in STATIC_ROUTE)"));
}

TEST_F(Drift, NvuesGroupsAreTakenApart) {
  cluster = cluster_of("count: 4, gpus: 2", "switch: sn5600, tiers: 2, uplinks: 2, os: cumulus");
  const std::string config = replace_all(rendered("leaf01/startup.yaml"), "'on'", "on");
  const auto with = [&](const std::string& more) {
    return replace_all(config, "\n    interface:\n", "\n    interface:\n" + more);
  };
  EXPECT_THAT(
      drift_in(
          with("      eth0:\n        type: eth\n"
               "      swp1s0-1,swp63,64:\n        link:\n          state:\n            up: {}\n")),
      ::testing::IsEmpty());
  EXPECT_THAT(
      drift_in(with("      swp63-64:\n        link:\n          fec: baser\n")),
      ::testing::ElementsAre("leaf01 not rendered: fec: baser (in interface, swp63, link)",
                             "leaf01 not rendered: fec: baser (in interface, swp64, link)"));
}

}  // namespace
}  // namespace railfab
