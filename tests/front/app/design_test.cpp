#include "core/text.h"
#include "support/program.h"

namespace railfab {
namespace {

using Design = Program;

TEST_F(Design, TheSuperPodHas32LeavesAnd16Spines) {
  const auto design = json_of("design examples/superpod-h100-127.yaml");
  EXPECT_EQ(design.at("gpus"), 1016);
  auto tiers = nlohmann::json::array();
  for (const auto& tier : design.at("fabrics").at("backend").at("tiers")) {
    for (const auto* key :
         {"tier", "role", "switches", "downlinks", "uplinks", "oversubscription"}) {
      tiers.push_back(tier.at(key));
    }
  }
  EXPECT_EQ(tiers.dump(), R"([1,"leaf",32,1016,1024,0.9921875,2,"spine",16,1024,0,null])");
}

TEST_F(Design, WritesOneRowForEachDeviceAndLink) {
  const auto design = json_of("design examples/h100-256.yaml -o out");
  EXPECT_EQ(nlohmann::json::parse(folder.read("out/design.json")), design);

  const auto devices = split(trim(folder.read("out/devices.csv")), '\n');
  ASSERT_EQ(devices.size(), 1 + 32 + 8 + 4);
  EXPECT_THAT(devices[0], ::testing::StartsWith("name,fabric,role,"));
  for (int server = 1; server <= 32; ++server) {
    EXPECT_THAT(devices[server], ::testing::StartsWith(fmt::format("gpu{:03},,server,", server)));
  }
  const auto links = split(trim(folder.read("out/links.csv")), '\n');
  ASSERT_EQ(links.size(), 1 + 256 + 256);
  EXPECT_THAT(links[0],
              ::testing::StartsWith("fabric,a_device,a_port,b_device,b_port,speed_gbps,"));
  EXPECT_THAT(links[1], ::testing::StartsWith("backend,gpu001,nic0,leaf01,swp1,400,"));
}

}  // namespace
}  // namespace railfab
