#include "support/program.h"

namespace railfab {
namespace {

using FailuresCommand = Program;

TEST_F(FailuresCommand, ARowsKindAndNameGiveTheSameScenario) {
  const std::string command =
      "failures examples/reliability.yaml --collective all_reduce --trials 1";
  const auto survey = json_of(command);
  EXPECT_EQ(survey.at("failures").at(0).at("gpus_cut_off"), 512);
  EXPECT_GT(survey.at("yearly_loss").at("gpu_hours_lost_per_year"), 0);
  for (const auto& row : survey.at("failures")) {
    const std::string flag = fmt::format(" --fail '{}={}'", row.at("kind").get<std::string>(),
                                         row.at("name").get<std::string>());
    const auto alone = json_of(command + flag).at("failures").at(0);
    for (const char* field : {"gpus_cut_off", "networks", "routing", "job_survives", "restart"}) {
      EXPECT_EQ(alone.at(field), row.at(field)) << flag << ' ' << field;
    }
  }
}

TEST_F(FailuresCommand, ThreadsDoNotMatterAndMissingRatesAreNamed) {
  const std::string command = "failures examples/h100-256.yaml --trials 1 --threads ";
  const std::string text = run(command + "1").out;
  EXPECT_EQ(run(command + "3").out, text);
  EXPECT_THAT(text, HasSubstr("reliability.failures_per_year"));
}

TEST_F(FailuresCommand, AJobStopsOnlyIfItUsedTheRoutesThatAreLost) {
  const auto survives = [&](const std::string& flags) {
    return json_of(
               "failures examples/h100-256.yaml --trials 1 --fail spine01 --fail spine02 --fail "
               "spine03 --fail spine04" +
               flags)
        .at("failures")
        .at(0)
        .at("job_survives")
        .get<bool>();
  };
  EXPECT_TRUE(survives(""));
  EXPECT_FALSE(survives(" --pxn off"));
}

TEST_F(FailuresCommand, InjectionLeavesOutTheNicsThatAreCutOff) {
  const auto backend = json_of(
                           "failures examples/fat-tree.yaml --trials 1 --collective all_reduce "
                           "--fail spine01 --fail spine02")
                           .at("failures")
                           .at(0)
                           .at("networks")
                           .at("backend");
  EXPECT_EQ(backend.at("nics_cut_off"), 384 - 48);
  EXPECT_EQ(backend.at("capacity").at("injection_share"), 48.0 / 384);
}

TEST_F(FailuresCommand, ADeadGpuOfASwitchlessTorusForwardsNothing) {
  EXPECT_THAT(run("trace examples/torus.yaml 0 2 --fail gpu=1 --fail gpu=3").out,
              AllOf(HasSubstr("router2"), Not(HasSubstr("gpu001/router1")),
                    Not(HasSubstr("gpu001/router3"))));
}

TEST_F(FailuresCommand, SimulateTakesFailAndSlow) {
  const auto time_us = [&](const std::string& flags) {
    const auto json =
        json_of("simulate examples/h100-256.yaml --flows - " + flags, "src,dst,bytes\n0,8,8G\n");
    return json.at("results").at(0).at("time_us").get<double>();
  };
  EXPECT_NEAR(time_us("--slow gpu001:nic0=50%") / time_us(""), 2, 1e-3);
  const Outcome stopped = run("simulate examples/h100-256.yaml --fail server=gpu002 --json");
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_EQ(stopped.json().at("errors").at(0).at("code"), "job_stops");
  EXPECT_EQ(run("compare examples/h100-256.yaml --fail spine01@1ms").exit_code, 2);
}

TEST_F(FailuresCommand, ALinkListsNamesMayHoldAnyPunctuation) {
  folder.write("links.csv",
               "a_device,a_port,b_device,b_port,speed_gbps\n"
               "gpu001,eth0,row=1 sw:a@dc,Et1:1,400\ngpu002,eth0,row=1 sw:a@dc,Et1:2,400\n"
               "gpu003,eth0,row=1 sw:a@dc,Et1:3,400\n");
  folder.write("spec.yaml",
               "servers: {count: 3, gpus: 1, nics: 1, nic_speed: 400G}\n"
               "backend: {topology: custom, links: links.csv}\n");
  const auto cut_off = [&](const std::string& name) {
    return json_of("failures spec.yaml --fail '" + name + "'")
        .at("failures")
        .at(0)
        .at("gpus_cut_off");
  };
  EXPECT_EQ(cut_off("row=1 sw:a@dc"), 3);
  EXPECT_EQ(cut_off("leaf=row=1 sw:a@dc@0"), 3);
  EXPECT_EQ(cut_off("link=row=1 sw:a@dc:Et1:2"), 1);
}

}  // namespace
}  // namespace railfab
