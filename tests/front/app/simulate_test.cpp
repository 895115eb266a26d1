#include "support/program.h"

namespace railfab {
namespace {

using Simulate = Program;

TEST_F(Simulate, ARangeDoublesAndBandwidthsFollowFromTheTime) {
  const auto results =
      json_of("simulate examples/h100-256.yaml --collective All-Reduce --size 1G:4GiB --trials 2")
          .at("results");
  ASSERT_EQ(results.size(), 3);
  double bytes = 1 << 30;
  for (const auto& result : results) {
    const double algbw = bytes / result.at("time_us").get<double>() / 1e3;
    EXPECT_EQ(result.at("size_bytes"), bytes);
    EXPECT_NEAR(result.at("algbw_GBps").get<double>(), algbw, 1e-4);
    EXPECT_NEAR(result.at("busbw_GBps").get<double>(), algbw * 2 * 255 / 256, 1e-4);
    bytes *= 2;
  }
}

TEST_F(Simulate, FlowsComeBackInFileOrder) {
  const auto json = json_of("simulate examples/h100-256.yaml --flows -",
                            "bytes;dst;src\r\n2G;8;16\r\n1G;9;1\r\n");
  const auto& flows = json.at("flows");
  ASSERT_EQ(flows.size(), 2);
  EXPECT_EQ(flows[0].at("src"), 16);
  EXPECT_EQ(flows[1].at("dst"), 9);
  EXPECT_EQ(flows[1].at("bytes"), 1 << 30);
  EXPECT_EQ(json.at("results").at(0).at("time_us"), flows[0].at("finish_us"));
  EXPECT_TRUE(json.at("results").at(0).at("busbw_GBps").is_null());
}

TEST_F(Simulate, ABadCellStopsItAtItsLine) {
  for (const std::string cell : {"#REF!", "NaN", "inf", "n/a", "-", "", "1.5", "256"}) {
    const Outcome outcome = run("simulate examples/h100-256.yaml --flows -",
                                "src,dst,bytes\n0,8,1G\n" + cell + ",9,1G\n");
    EXPECT_EQ(outcome.exit_code, 2) << cell;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("<stdin>:3: "), HasSubstr("src")));
  }
}

TEST_F(Simulate, TheSeedDecidesTheBytesAndThreadsDoNot) {
  const std::string command =
      "simulate examples/h100-256.yaml --set backend.topology=fat-tree --trials 8 --json ";
  const std::string alone = run(command + "--threads 1").out;
  EXPECT_EQ(run(command + "--threads 2").out, alone);
  EXPECT_EQ(run(command + "--threads 7").out, alone);
  EXPECT_NE(run(command + "--seed 2").json().at("results"),
            nlohmann::json::parse(alone).at("results"));
}

}  // namespace
}  // namespace railfab
