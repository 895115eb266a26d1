#include "model/fabric/cuts.h"
#include "model/fabric/naming.h"
#include "model/fabric/summary.h"
#include "model/topology/random_spec.h"
#include "support/errors.h"

namespace railfab {
namespace {

Fabric from_list(const std::string& list, const std::string& servers, Warnings& warnings,
                 const std::string& more = "") {
  const File spec{
      "spec.yaml",
      fmt::format("servers: {{{}}}\nbackend: {{topology: custom, links: l.csv{}}}", servers, more)};
  return build_fabric(
      read_spec(spec, {},
                [&](const Text& path, Bytes /*limit*/) { return File{path.value, list}; }),
      warnings);
}

// Four servers of two NICs on two rails; line 1 is the header.
std::string small_list() {
  std::string list = "Source Device;Source Port;Destination Device;Destination Port\n";
  for (const int server : {10, 9, 2, 1}) {
    for (const int rail : {1, 0}) {
      list +=
          fmt::format("ToR {};Eth1/{};node{};ib{}\n", rail == 0 ? 'A' : 'B', server, server, rail);
    }
  }
  return list + "ToR A;Eth1/31;agg;1\nagg;2;ToR B;Eth1/31\n";
}

TEST(Custom, RefusesWhatASpreadsheetMadeOfAName) {
  for (const auto& row : {std::pair{"agg;2-Jan;ToR A;9", "has taken it for a date"},
                          {"agg;Jan-49;ToR A;9", "has taken it for a date"},
                          {"agg;9;#REF!;9", "a spreadsheet's error"}}) {
    Warnings warnings;
    EXPECT_THAT(
        error_of([&] { from_list(small_list() + row.first, "count: 4, gpus: 2", warnings); }),
        AllOf(HasSubstr("l.csv:12: "), HasSubstr(row.second)));
  }
}

TEST(Custom, WorksOutServersRailsAndTiersFromAnExport) {
  Warnings warnings;
  // A cable listed from both ends, and a name in another case.
  const Fabric fabric =
      from_list(small_list() + "NODE2;ib0;ToR A;Eth1/2\n", "count: 4, gpus: 2", warnings);
  EXPECT_THAT(warnings, IsEmpty());
  std::vector<std::string> found;
  for (const Device& device : fabric.devices) {
    found.push_back(fmt::format("{} {} {}", device.name, device.role, device.rail));
  }
  EXPECT_THAT(found,
              ElementsAre("node1 server -1", "node2 server -1", "node9 server -1",
                          "node10 server -1", "ToR A leaf 0", "ToR B leaf 1", "agg spine -1"));
  EXPECT_EQ(fabric.links.size(), 10);
  EXPECT_EQ(device_and_port(fabric, downward(LinkId{7})), "ToR B:Eth1/10");
}

TEST(Custom, NamesTheRowOfAMistake) {
  const auto mistake = [](const std::string& from, const std::string& to,
                          const std::string& more = "") {
    Warnings warnings;
    const std::string error = error_of([&] {
      from_list(replace_all(small_list(), from, to), "count: 4, gpus: 2", warnings, more);
    });
    return warnings.empty() || error != "no error"
               ? error
               : to_text(warnings[0].where) + ": " + warnings[0].cause;
  };
  EXPECT_THAT(mistake("B;Eth1/9", "B;Eth1/10"),
              AllOf(HasSubstr("l.csv:4:"), HasSubstr("already cabled on line 2")));
  EXPECT_THAT(mistake("agg;2;ToR B", "agg;2;agg"),
              AllOf(HasSubstr("l.csv:11:"), HasSubstr("to itself")));
  EXPECT_THAT(mistake("ToR A;Eth1/9;node9;ib0\n", ""),
              AllOf(HasSubstr("l.csv:4:"), HasSubstr("'node9' has 1 link")));
  EXPECT_THAT(mistake("node9;ib0", "ndoe9;ib0"),
              AllOf(HasSubstr("l.csv:5:"), HasSubstr("'ndoe9'")));
  EXPECT_THAT(mistake("node9;ib0", "node99;ib0"), HasSubstr("l.csv:4:"));
  EXPECT_THAT(mistake("ToR A;Eth1/9", "node1;x"),
              AllOf(HasSubstr("l.csv:5:"), HasSubstr("two hosts")));
  EXPECT_THAT(mistake("ToR A;Eth1/31;agg;1", "far;1;away;1"),
              AllOf(HasSubstr("l.csv:10:"), HasSubstr("not within")));
  EXPECT_THAT(mistake("ToR A;Eth1/9", "ToR B;Eth1/20"),
              AllOf(HasSubstr("l.csv:5:"), HasSubstr("carries rail 1")));
  EXPECT_THAT(mistake("ToR B;Eth1/9", "ToR-B;Eth1/9"),
              AllOf(HasSubstr("l.csv:4:"), HasSubstr("only in punctuation")));
  EXPECT_THAT(mistake("agg;1\n", "agg;1\nToR A;p;ToR B;p\n"),
              AllOf(HasSubstr("l.csv:11:"), HasSubstr("leave out 1 link")));
  EXPECT_THAT(mistake("agg;2", "agg;"), AllOf(HasSubstr("l.csv:11:"), HasSubstr("no a_port")));
  EXPECT_THAT(mistake("agg", "agg", ", switch: {ports: 4, speed: 400G}"),
              HasSubstr("more links than its 4 ports"));
}

TEST(Custom, NamesThatAreNotAsciiKeepTheirOwnPlainForms) {
  EXPECT_NE(plain_name("交换机一"), plain_name("交换机二"));
  EXPECT_EQ(plain_name("=ToR A/1"), "x-ToR-A-1");
}

TEST(Custom, ACutCountsTheLinksThatLeaveItFromLowerTiers) {
  // Two groups whose spines meet; above each spine, a switch that leads nowhere.
  Warnings ignored;
  const Fabric fabric = from_list(
      "a_device,a_port,b_device,b_port\nnode1,0,tor1,0\nnode2,0,tor2,0\ntor1,1,agg1,0\ntor2,1,agg2,"
      "0\n"
      "agg1,1,agg2,1\nagg1,2,spare1,0\nagg2,2,spare2,0\n",
      "count: 2, gpus: 1", ignored);
  const CutTree tree = find_cuts(fabric, kBackend);
  for (const Cut& cut : tree.cuts) {
    EXPECT_EQ(cut.capacity, gbps(cut.tier == 2 ? 800 : 400));
  }
}

std::string list_of(const Fabric& fabric) {
  std::string list = "a_device,a_port,b_device,b_port,speed_gbps\n";
  for (const LinkId id : fabric.networks[kBackend].links) {
    list += replace_all(
        fmt::format("{},{},{}\n", device_and_port(fabric, upward(id)),
                    device_and_port(fabric, downward(id)), fabric.links[id].speed.gbps()),
        ":", ",");
  }
  return list;
}

TEST(Custom, ReadsBackEverySwitchedFabricThatWeBuild) {
  for_random_designs(300, [](const Spec& spec, const Fabric& built) {
    const Network& network = built.networks[kBackend];
    if (spec.backend.switches.empty()) {
      return;
    }
    Warnings ignored;
    const Fabric read = from_list(
        list_of(built),
        fmt::format("count: {}, nics: {}", built.servers.count, spec.backend.nics.value), ignored);
    ASSERT_EQ(list_of(read), list_of(built));
    for (const DeviceId id : network.switches) {
      ASSERT_EQ(read.devices[id].tier, built.devices[id].tier);
    }
    EXPECT_EQ(read.networks[kBackend].nodes.size(), network.nodes.size());
    EXPECT_TRUE(network.routing != RoutingRule::up_down ||
                read.networks[kBackend].routing == RoutingRule::up_down);
    EXPECT_EQ(network_capacity(read, kBackend).bisection,
              network_capacity(built, kBackend).bisection);
  });
}

}  // namespace
}  // namespace railfab
