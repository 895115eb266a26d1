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

TEST_F(Simulate, EachSizeHasItsAlgorithmAndARangeAroundIt) {
  const auto json =
      json_of("simulate examples/h100-256.yaml --size 1K:1G --trials 2 --explain off");
  for (const auto& result : json.at("results")) {
    EXPECT_LT(result.at("busbw_low_GBps"), result.at("busbw_GBps"));
    EXPECT_GE(result.at("busbw_high_GBps"), result.at("busbw_GBps"));
    EXPECT_GE(result.at("time_p999_us"), result.at("time_p99_us"));
    EXPECT_GE(result.at("channels"), 1);
  }
  EXPECT_EQ(json.at("algorithm"), json.at("results").back().at("algorithm"));
}

TEST_F(Simulate, PlacementFlagsChooseTheRanks) {
  const auto json = json_of(
      "simulate examples/h100-256.yaml --servers 5 --gpus-per-server 2 --placement scattered "
      "--explain off");
  EXPECT_EQ(json.at("ranks"), 10);
  EXPECT_EQ(json.at("servers"), 5);
  EXPECT_EQ(run("simulate examples/h100-256.yaml --servers 33").exit_code, 1);
}

TEST_F(Simulate, AnEnvFileIsReadAsPeopleKeepIt) {
  const std::string command =
      "simulate examples/h100-256.yaml --servers 2 --explain off --env-file - ";
  for (const char* text :
       {"# tuned\nNCCL_IB_QPS_PER_CONNECTION=4\n",
        "\ufeffNCCL_IB_QPS_PER_CONNECTION=2\r\n\tNCCL_IB_QPS_PER_CONNECTION=4\r\n",
        "#!/bin/sh\nset -e\nexport A=$(date) NCCL_IB_QPS_PER_CONNECTION='4' # was 8\n",
        "declare -x NCCL_IB_QPS_PER_CONNECTION=\"4\"\nNCCL_PXN_DISABLE=1; export "
        "NCCL_PXN_DISABLE\nunset NCCL_PXN_DISABLE\n",
        "PS1=it's\nNCCL_IB_QPS_PER_CONNECTION=4\nf=() { echo\n}\necho NCCL_PXN_DISABLE=1\n"}) {
    const auto json = json_of(command, text);
    EXPECT_EQ(json.at("qps"), 4) << text;
    EXPECT_EQ(json.at("pxn"), true) << text;
  }
  EXPECT_EQ(json_of(command + "--env NCCL_IB_QPS_PER_CONNECTION=2", "NCCL_IB_QPS_PER_CONNECTION=4")
                .at("qps"),
            2);
  for (const std::string line :
       {"NCCL_PXN_DISABLE = 1", "NCCL_PXN_DISABLE 1", "export NCCL_PXN_DISABLE=\"1",
        "NCCL_IB_QPS_PER_CONNECTION=$QPS"}) {
    const Outcome outcome = run(command, "A=1\n" + line);
    EXPECT_EQ(outcome.exit_code, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr("<stdin>:2: "));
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

TEST_F(Simulate, SaysWhenTheSwitchCannotRouteAdaptively) {
  folder.write("pod.yaml",
               "servers: {count: 32, model: dgx-h100}\n"
               "backend: {topology: fat-tree, switch: sn5600, load_balancing: adaptive}\n");
  folder.write("flows.csv", "src,dst,bytes\n0,200,1G\n");
  for (const std::string workload :
       {"", "--flows flows.csv", "--workload examples/workloads/llama-70b.yaml"}) {
    const std::string command = "simulate pod.yaml " + workload;
    EXPECT_THAT(run(command).out, HasSubstr("on 800G links; set backend.uplink_speed to 400G"));
    for (const std::string mend : {" --set backend.uplink_speed=400G", " --lb ecmp"}) {
      const Outcome mended = run(command + mend);
      EXPECT_EQ(mended.exit_code, 0) << mended.err;
      EXPECT_THAT(mended.out, ::testing::Not(HasSubstr("cannot be configured")));
    }
  }
}

}  // namespace
}  // namespace railfab
