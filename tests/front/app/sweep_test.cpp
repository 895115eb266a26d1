// Signals, full disks and launchers are in tests/sweep.
#include <set>

#include "core/text.h"
#include "support/program.h"
#include "support/sql.h"

namespace railfab {
namespace {

class Sweep : public Program {
 protected:
  Sweep() {
    folder.write("in/pod.yaml", kPod);
    folder.write("in/flows.csv", "src,dst,bytes\n0,9,1000000\n1,12,2000000\n");
    folder.write("in/nccl.conf", "NCCL_PROTO=LL\n");
    folder.write(
        "in/jobs.yaml",
        "jobs:\n- {name: a, kind: collective, collective: alltoall, size: 1G, servers: 4}\n"
        "- {name: b, kind: collective, collective: all_gather, size: 1G}\n");
  }

  Outcome sweep(const std::string& study, const std::string& flags = "--json") const {
    folder.write("in/study.yaml", "spec: pod.yaml\n" + study);
    return run("sweep in/study.yaml -o out " + flags);
  }

  /// Points that are done, failed and reused.
  std::string tally(const std::string& study, const std::string& flags = "") const {
    const auto json = sweep(study, flags + " --json").json();
    return fmt::format("{} {} {}", json.at("done").dump(), json.at("failed").dump(),
                       json.at("reused").dump());
  }

  std::string sql(const std::string& statements) const {
    return sql_value(folder.path("out/results.db"), statements);
  }

  std::map<std::string, std::string> exports() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path("out"))) {
      if (entry.is_regular_file() && entry.path().filename() != "results.db") {
        files[entry.path()] = folder.read(entry.path());
      }
    }
    return files;
  }

  static constexpr const char* kPod =
      "servers: {count: 8, gpus: 2, nics: 2, nic_speed: 400G}\n"
      "backend: {topology: fat-tree, switch: {ports: 8, speed: 400G}}\n";
};

TEST_F(Sweep, APointIsWhatSimulateAndDesignGiveAlone) {
  const std::map<std::string, std::string> flags_of{
      {"sizes", "--collective alltoall --size 1M:4M --placement scattered --explain off"},
      {"faults", "--slow leaf01=50% --env-file in/nccl.conf --env NCCL_MIN_CTAS=4 --explain off"},
      {"flows", "--flows in/flows.csv --explain off"},
      {"jobs", "--workload in/jobs.yaml"},
      {"packets", "--engine packet --size 64K --servers 2"}};
  const Outcome outcome = sweep(R"(
set: {trials: 2}
vary: {backend.oversubscription: ["1:1", "3:1"]}
workloads:
- {name: sizes, collective: alltoall, size: "1M:4M", placement: scattered}
- {name: faults, slow: leaf01=50%, env-file: nccl.conf, env: {NCCL_MIN_CTAS: 4}}
- {name: flows, flows: flows.csv}
- {name: jobs, workload: jobs.yaml}
- {name: packets, engine: packet, size: 64K, servers: 2}
seeds: [7])");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const auto points = outcome.json().at("points");
  ASSERT_EQ(points.size(), 10);
  for (const auto& point : points) {
    SCOPED_TRACE(point.at("labels").dump());
    const std::string spec = "in/pod.yaml --set backend.oversubscription=" +
                             point.at("labels").at("backend.oversubscription").get<std::string>();
    auto alone =
        json_of(fmt::format("simulate {} --trials 2 --seed 7 {}", spec,
                            flags_of.at(point.at("labels").at("workload").get<std::string>())));
    for (const char* left_out : {"flows", "packet_run", "links", "changes"}) {
      alone.erase(left_out);
    }
    EXPECT_EQ(point.at("prediction"), alone);
    const auto network = json_of("design " + spec).at("plant").at("network");
    EXPECT_EQ(point.at("design").at("cost_usd"), network.at("cost_usd"));
    EXPECT_EQ(point.at("design").at("power_w"), network.at("power_w"));
  }
  // 16 NICs need 4 leaves of 4 and 2 spines, or 3 leaves of 6 and 2 spines.
  EXPECT_EQ(points.front().at("design").at("switches"), 6);
  EXPECT_EQ(points.back().at("design").at("switches"), 5);
}

TEST_F(Sweep, TheNumberOfWorkersLeavesNoTrace) {
  std::set<std::tuple<std::string, std::string, std::map<std::string, std::string>>> seen;
  for (const int threads : {1, 2, 64}) {
    std::filesystem::remove_all(folder.path("out"));
    const Outcome outcome = sweep(
        "set: {trials: 3, placement: scattered}\nvary: {qps: [1, 2], fail: [null, gpu001]}\n"
        "workloads: [alltoall, all_reduce]\nseeds: 1-3",
        fmt::format("--json --threads {}", threads));
    EXPECT_EQ(outcome.json().at("done"), 12);
    seen.emplace(outcome.out, sql("SELECT group_concat(id || inputs || outcome) FROM points"),
                 exports());
  }
  EXPECT_EQ(seen.size(), 1);
}

TEST_F(Sweep, AFailedPointIsRecordedAndTriedAgain) {
  const std::string study = "vary:\n  servers.count: [4, 8]\n  servers: [2, 6]";
  const Outcome outcome = sweep(study);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("Point 2 (servers.count=4, servers=6) failed:\nin/study.yaml:4:16: error"));
  EXPECT_EQ(outcome.json().at("points").at(1).at("error").at("line"), 4);
  EXPECT_EQ(sql("SELECT group_concat(status) FROM (SELECT * FROM results ORDER BY point)"),
            "done,failed,done,done");
  EXPECT_THAT(folder.read("out/results.csv"), HasSubstr("\n2,4,6,failed,"));
  EXPECT_THAT(sweep(study).err, HasSubstr("Running 1 point on"));
}

TEST_F(Sweep, TheCsvHasThePacketEnginesCounters) {
  folder.write("study.yaml",
               "{spec: examples/packets/fabric.yaml, set: {engine: packet, cc: none, "
               "flows: examples/packets/incast.csv}}");
  const auto counters = run("sweep study.yaml --json")
                            .json()
                            .at("/points/0/prediction/results/0/counters"_json_pointer);
  ASSERT_GT(counters.at("pfc_pauses"), 0);
  EXPECT_THAT(folder.read("study-results/results.csv"),
              HasSubstr(fmt::format(
                  ",{},{},{},{},", counters.at("drops").dump(), counters.at("retransmits").dump(),
                  counters.at("ecn_marks").dump(), counters.at("pfc_pauses").dump())));
}

TEST_F(Sweep, ADeadlockIsAFailedPoint) {
  folder.write("study.yaml",
               "{spec: examples/packets/ring.yaml, set: {engine: packet, cc: none},\n"
               " workloads: [{flows: examples/packets/ring.csv}]}");
  const Outcome outcome = run("sweep study.yaml");
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  EXPECT_THAT(folder.read("study-results/results.csv"), HasSubstr("gives up in a deadlock"));
}

TEST_F(Sweep, OnlyPointsWithTheSameInputsAreReused) {
  const std::string flows = "set: {flows: flows.csv}\n";
  EXPECT_EQ(tally(flows + "seeds: 1-2"), "2 0 0");
  const auto first = exports();
  EXPECT_EQ(tally("# Longer.\nseeds: [3, 2, 1]\n" + flows), "3 0 2");
  EXPECT_EQ(tally(flows + "seeds: 1-2", "--set servers.count=7"), "2 0 0");
  EXPECT_EQ(tally("set: {flows: flows.csv, lb: spray}\nseeds: 1-2"), "2 0 0");

  for (const auto& [path, from, to] :
       {std::tuple{"in/pod.yaml", "400G", "200G"}, std::tuple{"in/flows.csv", "2000", "3000"}}) {
    const std::string before = folder.read(path);
    folder.write(path, replace_all(before, from, to));
    const Outcome changed = sweep(flows + "seeds: 1-2");
    EXPECT_EQ(changed.json().at("reused"), 0);
    EXPECT_THAT(changed.err, HasSubstr("Kept but not used"));
    EXPECT_NE(exports(), first);
    EXPECT_EQ(sql("SELECT count(*) FROM results"), "2");
    folder.write(path, before);
  }
  EXPECT_EQ(tally(flows + "seeds: 1-2"), "2 0 2");
  EXPECT_EQ(exports(), first);
}

TEST_F(Sweep, AFileThatTheSpecNamesCountsToo) {
  folder.write("in/pod.yaml", kPod + std::string("catalog: parts/own.yaml"));
  folder.write("in/parts/own.yaml", "# Nothing yet.\nswitches: {}");
  EXPECT_EQ(tally(""), "1 0 0");
  EXPECT_EQ(tally(""), "1 0 1");
  folder.write("in/parts/own.yaml", "switches: {}");
  EXPECT_EQ(tally(""), "1 0 0");
}

TEST_F(Sweep, AMistakeIsRefusedBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"vary: {lb: [ecmp, sprey]}", "spray"},
      {"vary: {backend.oversubscripton: [1]}", "oversubscription"},
      {"vary: {backend.oversubscription: [1, 181]}", "YAML"},
      {"workloads: [all_reduce, al2all]", "alltoall"},
      {"set: {algorithm: rign}", "ring"},
      {"set: {flows: missing.csv}", "missing.csv"},
      {"set: {flows: flows.csv, size: 1G}", "does not go with"},
      {"set: {cc: dcqcn}", "needs the packet engine"},
  };
  for (const auto& [study, expected] : cases) {
    const Outcome outcome = sweep(study);
    EXPECT_EQ(outcome.exit_code, 2) << study;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("in/study.yaml:2:"), HasSubstr(expected)));
    EXPECT_EQ(outcome.json().at("errors").at(0).at("line"), 2);
    EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
  }
}

TEST_F(Sweep, AStudyTakesEachFlagOfSimulateThatDecidesAPrediction) {
  std::set<std::string> refused;
  for (const std::string& line : split(run("simulate --help").out, '\n')) {
    const std::string names = line.substr(0, line.find(' '));
    if (!names.starts_with('-')) {
      continue;
    }
    const std::string flag = names.substr(names.find("--") + 2);
    // The seeds are read last, so their error means that the flag was taken.
    const auto error = sweep(fmt::format("set: {{{}: x}}\nseeds: x", flag)).json();
    if (error.at("errors").at(0).at("code") == "unknown_key") {
      refused.insert(flag);
    }
  }
  EXPECT_THAT(refused, ElementsAre("against", "explain", "help", "json", "output", "pcap", "seed",
                                   "set", "threads"));
}

TEST_F(Sweep, LabelsStayText) {
  const Outcome outcome = sweep(R"(
designs: [{name: "=1+1"}, {name: "</text><script>", qps: 2}]
vary: {backend.oversubscription: ["3:1"], nccl.version: [2.20], servers.nic_speed: [400G]}
workloads: [{name: ../../up, size: 1M}])",
                                "");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(folder.read("out/results.csv"),
              HasSubstr("\n1,\"'=1+1\",'3:1,'2.20,400G,'../../up,done,16,5,"));
  EXPECT_THAT(folder.read("out/plots/up-by-design.svg"),
              AllOf(HasSubstr("&lt;script"), Not(HasSubstr("<script"))));
}

TEST_F(Sweep, TheCsvTheViewAndThePlotsShowThePredictions) {
  const auto json = sweep(R"(
set: {collective: alltoall, size: "512M:1G", trials: 2}
vary: {backend.oversubscription: ["1:1", "3:1"]}
seeds: 1-2)")
                        .json();
  EXPECT_THAT(json.at("files").get<std::vector<std::string>>(),
              ElementsAre("results.db", "plots/by-cost.svg", "plots/by-size.svg",
                          "plots/by-backend-oversubscription.svg", "results.csv"));
  const auto busbw = [&](int point) {
    return json.at("points").at(point - 1).at("prediction").at("results").at(1).at("busbw_GBps");
  };
  const auto lines = split(folder.read("out/results.csv"), '\n');
  const auto header = split(lines.at(0), ',');
  const auto column = std::ranges::find(header, "busbw_GBps") - header.begin();
  for (int point = 1; point <= 4; ++point) {
    EXPECT_EQ(split(lines.at(2 * static_cast<std::size_t>(point)), ',').at(column),
              busbw(point).dump());
    EXPECT_EQ(
        std::stod(sql(fmt::format(
            "SELECT busbw_GBps FROM results WHERE point = {} AND size_bytes = 1 << 30", point))),
        busbw(point));
  }
  const double mean = (busbw(3).get<double>() + busbw(4).get<double>()) / 2;
  for (const char* plot : {"cost", "size", "backend-oversubscription"}) {
    EXPECT_THAT(folder.read(fmt::format("out/plots/by-{}.svg", plot)),
                HasSubstr(fmt::format("<title>{:.4g} oversubscription=3:1<", mean)));
  }
}

TEST_F(Sweep, APlotShowsASizeOnceHoweverRanksRoundIt) {
  const auto points =
      sweep("set: {collective: alltoall, size: '1M:2M'}\nvary: {servers: [3, 4]}").json()["points"];
  EXPECT_LT(points.at(0).at("prediction").at("results").at(1).at("size_bytes").get<int>(), 2 << 20);
  const std::string plot = folder.read("out/plots/by-size.svg");
  EXPECT_THAT(plot, HasSubstr(">2 MiB<"));
  EXPECT_EQ(plot.find(">2 MiB<"), plot.rfind(">2 MiB<"));
}

TEST_F(Sweep, ADatabaseThatItCannotReadIsRefusedAndLeftAlone) {
  for (const auto& [change, code] :
       {std::pair{"PRAGMA user_version = 2", "newer_format"},
        std::pair{"PRAGMA application_id = 1", "foreign_file"},
        std::pair{"UPDATE points SET outcome = 'x'", "damaged_file"}}) {
    std::filesystem::remove_all(folder.path("out"));
    sweep("");
    sql(change);
    const std::string before = folder.read("out/results.db");
    const Outcome outcome = sweep("seeds: 1-2");
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_EQ(outcome.json().at("errors").at(0).at("code"), code);
    EXPECT_TRUE(folder.read("out/results.db") == before) << change;
  }
}

TEST_F(Sweep, ResultsGoBesideTheStudy) {
  folder.write("in/one.yaml", "spec: pod.yaml");
  EXPECT_EQ(json_of("sweep in/one.yaml").at("output"), "in/one-results");
  EXPECT_THAT(run("sweep -", "spec: in/pod.yaml").err, HasSubstr("name one with -o DIR"));
  EXPECT_EQ(json_of("sweep - -o piped", "spec: in/pod.yaml").at("done"), 1);
}

TEST_F(Sweep, TheExamplesRun) {
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("examples/studies"))) {
    if (entry.path().extension() == ".yaml") {
      const Outcome outcome = run(fmt::format("sweep '{}' -o out", entry.path().string()));
      EXPECT_EQ(outcome.exit_code, 0) << entry << outcome.err;
      EXPECT_THAT(outcome.out, HasSubstr("done, 0 failed"));
    }
  }
}

}  // namespace
}  // namespace railfab
