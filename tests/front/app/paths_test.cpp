#include <algorithm>
#include <set>

#include "core/text.h"
#include "support/planned_paths.h"

namespace railfab {
namespace {

// 8 leaves of 8 hosts, with 4 spines and one link to each: 2:1.
constexpr const char* kThinClos =
    "servers: {count: 64, gpus: 1}\n"
    "backend: {switch: {ports: 12, speed: 400G, latency: 0ns}, oversubscription: '2:1', "
    "spines: 4}\n";

class Paths : public Program {
 protected:
  Paths() { folder.write("spec.yaml", kThinClos); }

  nlohmann::json plan_of(const std::string& flows, const std::string& flags = "") const {
    return json_of("paths spec.yaml --flows - " + flags, flows);
  }

  /// The rows of a file that -o wrote to `out`, by column.
  std::vector<std::map<std::string, std::string>> table_in(const std::string& name) const {
    const auto lines = split(trim(folder.read("out/" + name)), '\n');
    const auto titles = split(lines.front(), ',');
    std::vector<std::map<std::string, std::string>> rows(lines.size() - 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto cells = split(lines[row + 1], ',');
      for (std::size_t column = 0; column < titles.size(); ++column) {
        rows[row][titles[column]] = cells.at(column);
      }
    }
    return rows;
  }

  static std::string spine_of(const nlohmann::json& way) { return way["hops"][2]["device"]; }
};

TEST_F(Paths, TheFiguresAreThoseOfTheListedHops) {
  Dice dice(1);
  const auto plan = plan_of(random_flow_file(dice, 64, 200));
  std::map<std::string, int> on_link;
  std::map<std::pair<int, bool>, int> at_leaf;
  int most = 0;
  int busiest_leaf = 0;
  for (const auto& row : plan["paths"]) {
    for (const std::string& link : fabric_links_of(row)) {
      most = std::max(most, ++on_link[link]);
    }
    const int from = row["src"].get<int>() / 8;
    const int to = row["dst"].get<int>() / 8;
    if (from != to) {
      busiest_leaf = std::max({busiest_leaf, ++at_leaf[{from, true}], ++at_leaf[{to, false}]});
    }
  }
  EXPECT_EQ(most, (busiest_leaf + 3) / 4);
  EXPECT_EQ(plan["max_link_load"], most);
  EXPECT_EQ(plan["lower_bound"], most);
  EXPECT_EQ(plan["max_link_bytes"], std::int64_t{most} << 30);
  EXPECT_EQ(plan["cut"]["links"], 4);
  EXPECT_GT(plan["ecmp_max_link_load"], most);
}

TEST_F(Paths, EveryRowIsListedInOrderWhereverItStays) {
  const auto paths =
      json_of("paths examples/h100-256.yaml --flows - --qps 2", "0,9,4\n0,1,8\n0,8,2\n")["paths"];
  ASSERT_EQ(paths.size(), 3U);
  EXPECT_EQ(paths[0]["dst"], 9);
  EXPECT_EQ(paths[0]["bytes"], 4);
  EXPECT_EQ(paths[0]["hops"][0], (nlohmann::json{{"device", "gpu001"}, {"port", "nic0"}}));
  EXPECT_EQ(paths[0]["hops"].size(), 4U);
  EXPECT_EQ(paths[0]["other_paths"].size(), 1U);
  EXPECT_EQ(paths[1]["hops"].size() + paths[1]["sids"].size(), 0U);
  EXPECT_EQ(paths[2]["hops"].size(), 2U);
  EXPECT_EQ(paths[2]["sids"].size(), 0U);
}

TEST_F(Paths, ALeafCannotPartTheQueuePairsOfTwoNics) {
  const std::string flows = "0,8,1G\n0,8,1G\n0,8,1G\n";
  EXPECT_EQ(plan_of(flows, "-o out")["max_link_load"], 1);
  EXPECT_EQ(table_in("routes.csv").size(), 3U);
  EXPECT_EQ(table_in("routes.csv")[2]["queue_pair"], "2");

  const auto plan = plan_of(flows, "--headend leaf -o out");
  EXPECT_EQ(plan["max_link_load"], 3);
  EXPECT_EQ(plan["paths"][0]["sids"], plan["paths"][2]["sids"]);
  auto routes = table_in("routes.csv");
  ASSERT_EQ(routes.size(), 1U);
  EXPECT_EQ(routes[0]["device"], "leaf01");
  EXPECT_EQ(plan["paths"][0]["sids"][0], routes[0]["sids"]);
  EXPECT_EQ(plan["paths"][0]["backup"]["sids"][0], routes[0]["backup_sids"]);
  EXPECT_NE(spine_of(plan["paths"][0]), spine_of(plan["paths"][0]["backup"]));
}

TEST_F(Paths, PortRangesCoverEverySourcePortOnce) {
  const std::string flags = " --headend leaf --set paths.port_ranges=3 ";
  plan_of("0,8,1G\n", flags + "-o out");
  int next = 49152;
  std::set<std::string> sids;
  for (auto& route : table_in("routes.csv")) {
    EXPECT_EQ(std::stoi(route["first_source_port"]), next);
    next = std::stoi(route["last_source_port"]) + 1;
    sids.insert(route["sids"]);
  }
  EXPECT_EQ(next, 65536);
  EXPECT_EQ(sids.size(), 3U);
  // Which range a queue pair falls in is luck, so launches differ.
  const auto result = json_of("simulate spec.yaml --flows - --lb srv6 --trials 32" + flags,
                              "0,8,1G\n1,9,1G\n2,10,1G\n")["results"][0];
  EXPECT_GT(result["time_p95_us"].get<double>(), 1.9 * result["time_p5_us"].get<double>());
}

TEST_F(Paths, PinnedRoutesCarryEachFlowAlongItsHops) {
  Dice dice(2);
  const std::string flows = random_flow_file(dice, 64, 300);
  const auto plan = plan_of(flows, "--headend none -o out");
  std::map<std::array<std::string, 3>, std::string> port_for;
  int by_source = 0;
  for (auto& route : table_in("routes.csv")) {
    port_for[{route["device"], route["destination"], route["source"]}] = route["port"];
    by_source += route["source"].empty() ? 0 : 1;
  }
  const auto address = [](int host) { return fmt::format("10.0.0.{}", 2 * host + 1); };
  for (const auto& row : plan["paths"]) {
    for (const std::string& link : fabric_links_of(row)) {
      const auto hop = split(link, ':');
      const auto rule = port_for.find({hop[0], address(row["dst"]), address(row["src"])});
      EXPECT_EQ(
          rule != port_for.end() ? rule->second : port_for.at({hop[0], address(row["dst"]), ""}),
          hop[1]);
    }
    EXPECT_EQ(row["sids"].size(), 0U);
  }
  EXPECT_GT(by_source, 0);
  EXPECT_EQ(plan["max_link_load"], plan_of(flows, "--headend leaf")["max_link_load"]);
}

TEST_F(Paths, ClassesKeepToTheirSpinesAndOffDrainedOnes) {
  std::string flows = "src,dst,bytes,class\n";
  for (int host = 0; host < 8; ++host) {
    flows += fmt::format("{},{},1G,{}\n", host, host + 8, host < 6 ? "" : "Checkpoint");
  }
  const auto plan = plan_of(
      flows, "--set paths.reserve.collective=1-3 --set paths.reserve.checkpoint=spine04 --drain 2");
  for (const auto& row : plan["paths"]) {
    const bool is_checkpoint = row["src"] >= 6;
    for (const auto& way : {row, row["backup"].is_null() ? row : row["backup"]}) {
      EXPECT_EQ(spine_of(way) == "spine04", is_checkpoint);
      EXPECT_NE(spine_of(way), "spine02");
    }
  }
  EXPECT_EQ(plan["max_link_load"], 3);
  EXPECT_EQ(plan["lower_bound"], 3);
}

TEST_F(Paths, IsolatedTenantsShareNoLink) {
  std::string flows;
  for (int host = 0; host < 8; ++host) {
    flows += fmt::format("{},{},1G\n", host, host + 8);
  }
  const auto plan = plan_of(flows,
                            "--set 'tenants=[{name: a, servers: \"gpu[001-003,009-011]\"}]' "
                            "--set paths.isolate_tenants=true");
  std::map<std::string, bool> is_of_a;
  for (const auto& row : plan["paths"]) {
    for (const std::string& link : fabric_links_of(row)) {
      EXPECT_EQ(is_of_a.emplace(link, row["src"] < 3).first->second, row["src"] < 3) << link;
    }
  }
}

TEST_F(Paths, AQueuePairKeepsOnePathInAllPhases) {
  folder.write("job.yaml",
               "jobs: [{kind: training, model: llama-3-70b, batch: 64, sequence: 1024, "
               "pipeline_parallel: 4, placement: scattered}]\n");
  const auto plan = json_of("paths spec.yaml --workload job.yaml -o out");
  std::set<std::string> listed;
  std::set<int> rounds;
  for (const auto& row : plan["paths"]) {
    rounds.insert(row["round"].get<int>());
    if (!row["sids"].empty()) {
      listed.insert(fmt::format("{} {}", row["hops"][0]["device"].get<std::string>(),
                                row["sids"][0].get<std::string>()));
    }
  }
  std::set<std::string> routed;
  for (auto& route : table_in("routes.csv")) {
    routed.insert(route["device"] + ' ' + route["sids"]);
  }
  EXPECT_GT(rounds.size(), 2U);
  EXPECT_EQ(listed, routed);
  EXPECT_LE(plan["lower_bound"], plan["max_link_load"]);
}

// `utilization.csv` has the bytes that the simulation put on each link.
TEST_F(Paths, SimulateLoadsExactlyThePlannedLinks) {
  Dice dice(3);
  folder.write("flows.csv", random_flow_file(dice, 64, 150, 5));
  for (const std::string flags :
       {"--flows flows.csv --lb srv6", "--flows flows.csv --lb srv6 --headend leaf --qps 2",
        "--flows flows.csv --lb srv6 --fail leaf01:swp9 --slow spine03=50% --drain spine02",
        "--flows flows.csv --lb srv6 --headend none --set paths.reserve.collective=2-4",
        "--flows flows.csv --lb srv6-spray --set paths.spray_paths=3 --fail spine01",
        "--collective all_reduce --algorithm tree --size 1G --placement scattered --lb srv6"}) {
    SCOPED_TRACE(flags);
    const auto plan = json_of("paths spec.yaml " + flags);
    std::map<std::string, double> planned;
    for (const auto& row : plan["paths"]) {
      const auto ways = ways_of(row);
      for (const auto& way : ways) {
        for (const std::string& link : fabric_links_of(way)) {
          planned[link] += row["bytes"].get<double>() / static_cast<double>(ways.size());
        }
      }
    }
    json_of("simulate spec.yaml -o out " + flags);
    // Headers add the same share to every link.
    std::vector<double> ratios;
    for (auto& row : table_in("utilization.csv")) {
      const double bytes = std::stod(row.at("wire_bytes"));
      if (bytes > 0 && !row.at("from_device").starts_with("gpu") &&
          !row.at("to_device").starts_with("gpu")) {
        ratios.push_back(bytes / planned.at(row.at("from_device") + ':' + row.at("from_port")));
      }
    }
    ASSERT_EQ(ratios.size(), planned.size());
    EXPECT_NEAR(std::ranges::min(ratios), std::ranges::max(ratios), 1e-4);
    EXPECT_NEAR(ratios.front(), 1.05, 0.05);
  }
}

TEST_F(Paths, AWorkloadIsSimulatedUnderThePolicy) {
  folder.write(
      "jobs.yaml",
      "jobs: [{name: a, kind: flows, file: a.csv}, {name: b, kind: flows, file: b.csv}]\n");
  folder.write("a.csv", "0,8,1G\n1,9,1G\n");
  folder.write("b.csv", "2,10,1G\n3,11,1G\n");
  const auto time_us = [&](const std::string& flags, int load) {
    const std::string rest = " spec.yaml --workload jobs.yaml --lb srv6 " + flags;
    EXPECT_EQ(json_of("paths" + rest)["max_link_load"], load);
    return json_of("simulate" + rest)["results"][0]["time_us"].get<double>();
  };
  EXPECT_NEAR(time_us("--drain 1-2", 2) / time_us("", 1), 2, 1e-3);
}

TEST_F(Paths, TraceWalksTheSamePath) {
  const std::string flags = " --lb srv6 --drain spine01 --fail spine02";
  const auto row = plan_of("0,63,1G\n", flags)["paths"][0];
  const auto route = json_of("trace spec.yaml 0 63" + flags)["routes"][0];
  EXPECT_EQ(route["sids"], row["sids"]);
  std::vector<std::string> steps;
  for (const auto& hop : route["hops"]) {
    if (!hop["srv6"].is_null()) {
      steps.push_back(hop["from"].get<std::string>() + ' ' +
                      hop["srv6"]["behavior"].get<std::string>() + ' ' +
                      hop["srv6"]["destination"].get<std::string>());
    }
  }
  const std::string first = row["sids"][0];
  EXPECT_THAT(steps, ElementsAre("leaf01 route " + first, spine_of(row) + " uN " + first,
                                 "leaf08 uDT4 fcbb:bb00:8:fe00::"));
}

TEST_F(Paths, SidsStayWhenTheClusterGrows) {
  const auto sids_with = [&](int servers) {
    plan_of("0,8,1G\n", fmt::format("--set servers.count={} --set servers.max_count=64 -o out "
                                    "--set backend.spines=2 --set backend.switch.ports=24",
                                    servers));
    const auto rows = table_in("sids.csv");
    return std::set(rows.begin(), rows.end());
  };
  const auto before = sids_with(20);
  const auto after = sids_with(64);
  EXPECT_LT(before.size(), after.size());
  EXPECT_TRUE(std::ranges::includes(after, before));
}

TEST_F(Paths, OtherCommandsLiveWithThePolicy) {
  // Its steps have other spines than those that the spec reserves.
  EXPECT_EQ(run("compare examples/paths.yaml --collective all_reduce --trials 1").exit_code, 0);
  const Outcome outcome =
      run("failures spec.yaml --collective all_reduce --lb srv6 --set paths.reserve.collective=1");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(run("paths spec.yaml --drain leaf01 --set paths.drain=[]").err,
              HasSubstr("still carries"));
}

TEST_F(Paths, WithoutAPlannerADrainedSpineIsDown) {
  const std::string ring =
      "simulate examples/fat-tree.yaml --trials 2 --explain off --hosts 'gpu[001,005,009]' ";
  const auto drained = json_of(ring + "--drain spine01")["results"];
  EXPECT_EQ(drained, json_of(ring + "--fail spine01")["results"]);
  EXPECT_NE(drained, json_of(ring)["results"]);
  EXPECT_EQ(run(ring + "--drain nosuch").exit_code, 2);
  EXPECT_THAT(run(ring + "--headend leaf").err, HasSubstr("add --lb srv6"));
  EXPECT_THAT(run(ring + "--lb srv6 --headend leaf --set paths.port_ranges=4").out,
              HasSubstr("2 trials"));
}

// 16 flows of 1 GiB on 8 full and 8 half links: a half link takes one, or a full link two.
TEST_F(Paths, SlowLinksAreProvedInTime) {
  std::string flows = "src,dst,bytes\n";
  for (int gpu = 0; gpu < 16; ++gpu) {
    flows += fmt::format("{},{},1G\n", gpu, gpu + 48);
  }
  const auto plan = json_of("paths examples/fat-tree.yaml --flows - --slow spine01=50%", flows);
  EXPECT_EQ(plan["cut"]["time_proof"],
            "16 GiB must leave leaf01 in whole flows on 16 links worth 12 at full speed, so one "
            "link takes as long as 2 GiB at full speed");
}

TEST_F(Paths, BadRequestsSayWhatIsWrong) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"--set backend.technology=infiniband", 1, "need Ethernet"},
      {"--headend host", 2, "nic"},
      {"--lb ecmp", 2, "plans no paths"},
      {"--lb srv6-spray --headend leaf", 1, "only a NIC"},
      {"--drain spine4", 2, "spine04"},
      {"--drain 3-5", 2, "a spine"},
      {"--drain gpu001", 2, "not a switch"},
      {"--set paths.sid_block=fcbb:bb00:1::/48", 2, "/32"},
      {"--set paths.dscp.checkpoint=26", 2, "the same DSCP"},
      {"--set paths.dscp.checkpoint=8 --set qos.classes.checkpoint.dscp=12", 2, "one of the two"},
      {"--set 'tenants=[{name: a, servers: gpu065}]'", 2, "no such server"},
      {"--set 'tenants=[{name: a}]'", 2, "without servers"},
      {"--set 'tenants=[{name: a;b, servers: gpu001}]'", 2, "cannot name a VRF"},
      {"--set 'tenants=[{name: a, servers: gpu001}, {name: A, servers: gpu002}]'", 2, "repeats"},
      {"--set 'tenants=[{name: a, servers: gpu001}, {name: b, servers: gpu001}]'", 2,
       "gpu001 is in two tenants, a and b"},
      {"--set 'servers={count: 2, max_count: 65536, gpus: 1}' --set 'backend={topology: torus, "
       "switch: {ports: 8, speed: 400G}, torus: {servers_per_switch: 1}}'",
       1, "node SIDs"},
  };
  for (const auto& [flags, code, text] : cases) {
    const Outcome outcome = run("paths spec.yaml " + flags);
    EXPECT_EQ(outcome.exit_code, code) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(text)) << flags;
  }
}

}  // namespace
}  // namespace railfab
