#include "support/errors.h"
#include "support/paper_lab.h"

namespace railfab {
namespace {

class StateChecks : public testing::Test {
 protected:
  void expect_only(const std::string& verdict, std::string_view message = "") const {
    const CheckResult result = lab.check();
    ASSERT_THAT(verdicts(result), ElementsAre(verdict));
    EXPECT_THAT(result.findings[0].message, HasSubstr(message));
    EXPECT_NE(result.findings[0].fix, "");
  }
  void expect_at_uplink(const std::string& code, std::string_view message = "") const {
    expect_only(code + " " + device_and_port(lab.fabric, uplink), message);
  }

  PaperLab lab = two_spine_lab();
  const ArcId uplink = lab.arc("leaf01", "spine01");
};

TEST_F(StateChecks, ComparesEveryPortSessionAndRoute) {
  Inquiry inquiry = lab.inquiry();
  EXPECT_EQ(check_links(inquiry).compared, 2 * (8 + 16));
  EXPECT_EQ(check_sessions(inquiry).compared, 2 * 16);
  EXPECT_EQ(check_routes(inquiry).compared, 4 * (3 + 2));
  EXPECT_EQ(check_configs(inquiry, lab.rendered).compared, 6);
}

TEST_F(StateChecks, EvidenceThatNobodyCollectedIsNeitherComparedNorBlamed) {
  for (auto& [device, state] : lab.evidence) {
    state = {};
  }
  EXPECT_EQ(lab.check().compared, 0);
  EXPECT_TRUE(lab.check().is_clean());
}

TEST_F(StateChecks, HostsKeepTheInterfaceNamesOfTheSpec) {
  const PaperLab named = two_spine_lab("", "hosts: {interfaces: {backend: 'ens[1-2]'}}");
  ASSERT_EQ(named.name(named.arc("gpu001", "leaf01")), "ens1");
  EXPECT_THAT(verdicts(named.check()), IsEmpty());
}

TEST_F(StateChecks, ADeadLinkExplainsItsSessionsAndRoutes) {
  lab.unplug(uplink);
  expect_at_uplink("link_down");
  EXPECT_GT(lab.check().consequences, 0);
}

TEST_F(StateChecks, TwoFaultsAreBothNamed) {
  lab.unplug(uplink);
  lab.stop_announcing(lab.device("leaf03"));
  EXPECT_THAT(verdicts(lab.check()),
              ElementsAre(HasSubstr("link_down leaf01"), "missing_prefix leaf03"));
}

TEST_F(StateChecks, ACableToAStranger) {
  lab.neighbor(uplink).peer_device = "storage7";
  expect_at_uplink("wrong_cable", "leads to storage7:");
}

TEST_F(StateChecks, APortThatIsNotThere) {
  lab.interface(uplink).name = "eth9";
  expect_at_uplink("missing_port");
}

TEST_F(StateChecks, AHostWithoutItsAddress) {
  const ArcId nic = lab.arc("gpu001", "leaf01");
  lab.interface(nic).addresses->clear();
  expect_only("missing_address " + device_and_port(lab.fabric, nic), "lacks 10.0.0.1/31");
}

TEST_F(StateChecks, ASwitchWithoutBgp) {
  for (const ArcId arc : lab.fabric.arcs_from(lab.device("spine02"))) {
    lab.end_session(arc);
  }
  lab.evidence[lab.device("spine02")].bgp->clear();
  expect_only("bgp_not_running spine02");
}

TEST_F(StateChecks, ASessionThatIsNotConfigured) {
  lab.end_session(uplink);
  lab.bgp(uplink).neighbor = "swp99";
  expect_at_uplink("missing_session");
}

TEST_F(StateChecks, ASessionThatIsDownGivesItsLastReset) {
  lab.end_session(uplink);
  lab.bgp(uplink).last_reset = "Hold Timer Expired";
  expect_at_uplink("session_down", "Active (last reset: Hold Timer Expired)");
}

TEST_F(StateChecks, AShutSessionIsNamedAtTheEndThatShutIt) {
  lab.end_session(uplink);
  lab.bgp(reversed(uplink)).is_shut_down = true;
  expect_only("session_down " + device_and_port(lab.fabric, reversed(uplink)), "is shut down");
}

TEST_F(StateChecks, AWrongRemoteAsIsTheFaultOfTheEndThatExpectsIt) {
  lab.end_session(uplink);
  lab.bgp(uplink).peer_asn = 7;
  expect_at_uplink("wrong_asn", "expects AS 7");
}

TEST_F(StateChecks, APeerTellsTheAsnOfASwitchWithoutEvidence) {
  lab.evidence.erase(lab.device("spine01"));
  lab.bgp(uplink).peer_asn = 7;
  expect_only("wrong_asn spine01", "as AS 7");
}

TEST_F(StateChecks, ARouterIdGivesAWrongCableAway) {
  lab.bgp(uplink).peer_router_id = "192.0.2.9";
  expect_at_uplink("wrong_peer", "192.0.2.9");
}

TEST_F(StateChecks, BfdThatIsDownOrSlow) {
  lab.bfd(uplink).transmit_ms = 1000;
  expect_at_uplink("wrong_bfd_timers");
  lab.bfd(uplink).is_up = false;
  expect_at_uplink("bfd_down");
}

TEST_F(StateChecks, ALostNextHopIsNamedByItsPort) {
  std::erase(lab.route("leaf01", "leaf03").hops, RouteHop{lab.name(uplink)});
  expect_at_uplink("wrong_next_hops", "lacks " + lab.name(uplink));
}

TEST_F(StateChecks, ANextHopThatGoesDownAndUpAgain) {
  const ArcId valley = lab.arc("spine01", "leaf02");
  lab.route("spine01", "leaf03").hops.push_back({lab.name(valley)});
  expect_only("wrong_next_hops " + device_and_port(lab.fabric, valley), "also uses");
}

TEST_F(StateChecks, UnequalWeightsUnderEcmp) {
  lab.route("leaf01", "leaf03").hops[0].weight = 2;
  expect_only("wrong_weights leaf01", "25%");
}

TEST_F(StateChecks, ALongerPrefixThatDropsPackets) {
  RouteEntry hole = lab.route("leaf01", "leaf03");
  hole.prefix.ipv4->length = 31;
  hole.hops.clear();
  lab.state(uplink).kernel_routes->push_back(hole);
  expect_only("wrong_next_hops leaf01");
}

TEST_F(StateChecks, AFilteredRouteIsNamedWhereItIsMissingDespiteADefaultRoute) {
  lab.route("leaf02", "leaf03") = {.prefix = {.ipv4 = Ipv4Prefix{Ipv4{0}, 0}}, .hops = {{"eth0"}}};
  expect_only("missing_prefix leaf02", "(leaf03) is missing");
}

TEST_F(StateChecks, ARouteThatOnlyFrrHas) {
  lab.state(uplink).frr_routes = lab.state(uplink).kernel_routes;
  lab.route("leaf01", "leaf03").table = "7";
  expect_only("route_not_installed leaf01");
}

TEST_F(StateChecks, ALineThatDidNotLoadIsQuoted) {
  std::erase_if(*lab.state(uplink).running_config,
                [](const ConfigLine& line) { return line.text.starts_with("maximum-paths"); });
  expect_only("config_differs leaf01", "lacks 1 rendered line");
  EXPECT_EQ(lab.check().findings.at(0).evidence.at(0).text,
            "missing: maximum-paths 64 (in router bgp 4201000001, address-family ipv4 unicast)");
}

}  // namespace
}  // namespace railfab
