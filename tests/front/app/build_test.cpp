#include <set>

#include "support/program.h"

namespace railfab {
namespace {

using Build = Program;

constexpr std::size_t kMostReportBytes = 5'000'000;

nlohmann::json report_part(const std::string& html, const std::string& name) {
  const std::size_t start = html.find('>', html.find(R"(<script id="report-data")")) + 1;
  for (const auto& part :
       nlohmann::json::parse(html.substr(start, html.find('<', start) - start))) {
    if (part.at("name") == name) {
      return part;
    }
  }
  return {};
}

TEST_F(Build, EveryExampleBuilds) {
  std::set<std::string> topologies;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("examples"))) {
    if (entry.path().extension() != ".yaml") {
      continue;
    }
    const std::string name = entry.path().stem();
    const auto design =
        json_of(fmt::format("build examples/{0}.yaml -o {0} --trials 1", name)).at("design");
    for (const auto* file : {"design.json", "devices.csv", "links.csv", "cables.csv", "bom.csv",
                             "prediction.json", "report.html"}) {
      EXPECT_NE(folder.read(name + '/' + file), "") << name << '/' << file;
    }
    const auto& backend = design.at("fabrics").at("backend");
    const auto configs = std::ranges::count_if(
        std::filesystem::directory_iterator(folder.path(name + "/configs")),
        [](const auto& device) { return exists(device.path() / "frr.conf"); });
    const bool runs_bgp =
        backend.at("technology") == "ethernet" && backend.at("routing") == "up-down";
    EXPECT_TRUE(runs_bgp ? configs >= backend.at("switches") : configs == 0) << name;
    topologies.insert(backend.at("topology").get<std::string>());
    const int last_gpu = design.at("gpus").get<int>() - 1;
    EXPECT_EQ(
        run(fmt::format("trace examples/{}.yaml 0 {}", name, std::min(9, last_gpu))).exit_code, 0)
        << name;
  }
  EXPECT_THAT(topologies, ElementsAre("custom", "dragonfly", "fat-tree", "rail-only",
                                      "rail-optimized", "torus"));
}

TEST_F(Build, ThreadsChangeNoByte) {
  json_of("build examples/h100-256.yaml --trials 3 -o one --threads 1");
  json_of("build examples/h100-256.yaml --trials 3 -o three --threads 3");
  for (const std::string file :
       {"prediction.json", "comparison.json", "report.html", "configs/spine04/frr.conf"}) {
    EXPECT_NE(folder.read("one/" + file), "") << file;
    EXPECT_TRUE(folder.read("one/" + file) == folder.read("three/" + file)) << file;
  }
}

TEST_F(Build, SkipsAPredictionThatIsTooLargeAndSaysSo) {
  const Outcome outcome =
      run("build examples/h100-256.yaml --set servers.count=1024 --trials 1 -o out");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Skipped the alltoall prediction: it is too large"));
  EXPECT_LT(folder.read("out/report.html").size(), kMostReportBytes);

  // A pod has 1,024 GPUs, with a link for each to a leaf, a spine and a core.
  const auto cables = report_part(folder.read("out/report.html"), "cables").at("value");
  EXPECT_EQ(cables.at("total"), 3 * 8192);
  EXPECT_EQ(cables.at("rows").size(), 3 * 1024);
}

constexpr std::string_view kTinySpec =
    "servers: {count: 2, gpus: 2, nics: 2}\nbackend: {switch: {ports: 8, speed: 400G}}\n";

std::string gates_json(const std::string& name, const std::string& covered = "1") {
  return R"({"name": ")" + name + R"(", "verdict": "accepted", "findings": [],
"gates": [{"name": "qos", "status": "passed", "waiver": null, "findings": [],
"evidence": [{"what": "counters", "needed": 1, "covered": )" +
         covered + "}]}]}\n";
}

TEST_F(Build, APartThatWouldPassTheLimitOfSizeGivesItsReason) {
  folder.write("tiny.yaml", std::string(kTinySpec));
  // Each takes six bytes in the page.
  folder.write("gates.json", gates_json(std::string(kMostReportBytes / 6, '<')));
  json_of("build tiny.yaml -o out --attach gates.json");
  const std::string report = folder.read("out/report.html");
  EXPECT_LT(report.size(), kMostReportBytes);
  EXPECT_THAT(report_part(report, "attachments").at("error").get<std::string>(),
              HasSubstr("over 5 MB"));
  EXPECT_EQ(report_part(report, "summary").at("value").at("design").at("gpus"), 4);
}

TEST_F(Build, AnInfeasiblePartGivesItsReason) {
  folder.write("tiny.yaml", std::string(kTinySpec));
  json_of("build tiny.yaml -o out --set servers.count=1");
  EXPECT_THAT(report_part(folder.read("out/report.html"), "incast").at("error").get<std::string>(),
              HasSubstr("one scale-up domain"));
}

TEST_F(Build, ABadAttachmentIsRefusedWithItsCause) {
  folder.write("tiny.yaml", std::string(kTinySpec));
  const std::string good = gates_json("pod");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "bad: error: the file is empty"},
           {std::string(kTinySpec), "bad: error: this is neither an nccl-tests log nor JSON"},
           {run("simulate tiny.yaml").out, "bad: error: this is neither"},
           {run("simulate tiny.yaml --json").out, "again with --engine packet"},
           {run("simulate nowhere.yaml --json").out, "the error of a command that failed"},
           {good.substr(0, good.size() - 5), "bad:3: error: the JSON is cut short"},
           {good + good, "bad:4: error: a second JSON document"},
           {gates_json("pod", "\"all\""), "bad:3: error: 'covered' is not a number"},
           {R"({"gates": []})", "bad:1: error: 'name' is missing"}}) {
    folder.write("bad", text);
    const Outcome outcome = run("build tiny.yaml -o out --attach bad");
    EXPECT_EQ(outcome.exit_code, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

TEST_F(Build, ABadSpecLeavesNoFolder) {
  EXPECT_EQ(run("build examples/h100-256.yaml --set backend.tiers=1 -o out").exit_code, 1);
  EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

}  // namespace
}  // namespace railfab
