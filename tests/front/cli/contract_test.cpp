#include "support/program.h"

namespace railfab {
namespace {

using Contract = Program;

TEST_F(Contract, HelpAndVersion) {
  for (const auto& [arguments, text] : {std::pair{"--help", "compare"},
                                        {"simulate --help", "--flows"},
                                        {"--version", "railfab "}}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.out, HasSubstr(text));
  }
}

TEST_F(Contract, FailuresGiveAnExitCodeAMessageAndOneDocument) {
  folder.write("s.yaml", folder.read("examples/h100-256.yaml"));
  folder.write("big.yaml", std::string((1 << 20) + 1, '#'));
  for (const auto& [arguments, exit_code, message] : {
           std::tuple{"design s.yaml --set backend.tiers=1", 1, "at most 8 servers"},
           {"", 2, "railfab --help"},
           {"desing s.yaml", 2, "did you mean 'design'?"},
           {"design", 2, "SPEC"},
           {"build s.yaml", 2, "--output"},
           {"design missing.yaml", 2, "missing.yaml"},
           {"design examples", 2, "examples"},
           {"design big.yaml", 2, "over the limit of 1 MiB"},
           {"design s.yaml --set name=$(printf '\\351') --set servers.count=$(printf '\\351')", 2,
            "servers.count"},
           {"simulate s.yaml --trails 2", 2, "did you mean '--trials'?"},
           {"simulate s.yaml --size 8G:8", 2, "not a rising range"},
           {"simulate s.yaml --lb ecpm", 2, "the nearest is ecmp"},
           {"simulate s.yaml --flows examples/flows.csv --size 1G", 2, "remove one of the two"},
           {"compare s.yaml --vary lb", 2, "is not KEY=A,B"},
           {"compare s.yaml --qps 2", 2, "--vary qps=A,B"},
       }) {
    SCOPED_TRACE(arguments);
    const Outcome text = run(arguments);
    EXPECT_EQ(text.exit_code, exit_code);
    EXPECT_EQ(text.out, "");
    EXPECT_THAT(text.err, HasSubstr(message));

    const Outcome json = run(arguments + std::string(" --json"));
    EXPECT_EQ(json.exit_code, exit_code);
    EXPECT_THAT(json.err, HasSubstr("error: "));
    EXPECT_EQ(json.json().at("errors").size(), 1);
  }
}

TEST_F(Contract, AnErrorDocumentHasPlaceCauseAndFix) {
  EXPECT_EQ(run("design - --json", "servers:\n  cuont: 1\n").json(), nlohmann::json::parse(R"(
      {"errors": [{"code": "unknown_key", "file": "<stdin>", "line": 2, "column": 3,
                   "cause": "unknown key 'cuont' in servers", "fix": "did you mean 'count'?"}]})"));
}

TEST_F(Contract, AFullDiskExitsWith3) {
  const Outcome outcome = run("init >/dev/full");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("<stdout>: error"));
}

TEST_F(Contract, WarningsGoToStandardError) {
  const Outcome outcome =
      run("design examples/h100-256.yaml --set backend.oversubscription=1:1,3:1 --json");
  EXPECT_EQ(outcome.json().at("gpus"), 256);
  EXPECT_THAT(outcome.err, HasSubstr("--set: warning: tier 2 is the top"));
}

}  // namespace
}  // namespace railfab
