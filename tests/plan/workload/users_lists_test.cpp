// Flow files and host lists, as people write them.
#include "plan/workload/flow_file.h"
#include "plan/workload/placement.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

class UsersLists : public ::testing::Test {
 protected:
  Flow only_flow(const std::string& text) {
    return read_flows({"f.csv", text}, cluster->fabric, warnings).at(0);
  }

  Warnings warnings;
  std::unique_ptr<Cluster> cluster = cluster_of("count: 4", "switch: {ports: 64, speed: 400G}");
};

TEST_F(UsersLists, AFlowKeepsItsFiguresInEveryCountry) {
  for (const char* text : {"src,dst,bytes,start_us\n0,8,\"16,000\",\"1,250.5\"\n",
                           "src;dst;bytes;start_us\n0;8;16\u202f000;1250,500\n",
                           "src;dst;bytes;start_us\n0;8;16'000;1.250,5\n",
                           "# src dst bytes start_us\n0.0e+00 8.0e+00 1.6e+04 1.2505e+03\n"}) {
    const Flow flow = only_flow(text);
    EXPECT_EQ(flow.destination, GpuId{8}) << text;
    EXPECT_EQ(flow.size.count, 16'000) << text;
    EXPECT_DOUBLE_EQ(flow.start.count(), 1250.5) << text;
  }
}

TEST_F(UsersLists, AnAmbiguousFigureIsRefused) {
  for (const std::string row : {"0;8;16.000;0", "0;8;1G;1,250"}) {
    EXPECT_THAT(error_of([&] { only_flow("src;dst;bytes;start_us\n" + row); }),
                AllOf(HasSubstr("f.csv:2"), HasSubstr("decimals or thousands")));
  }
}

TEST_F(UsersLists, AServerMayHaveItsDomainOrAnotherCase) {
  EXPECT_THAT(find_servers(cluster->fabric, Text{"GPU003,gpu001.example.org"}),
              ElementsAre(DeviceId{2}, DeviceId{0}));
  EXPECT_THAT(error_of([&] { find_servers(cluster->fabric, Text{"gpu001,gpu001.ib"}); }),
              HasSubstr("names gpu001 twice"));
}

}  // namespace
}  // namespace railfab
