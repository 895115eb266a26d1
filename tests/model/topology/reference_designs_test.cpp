#include <fstream>

#include "model/fabric/summary.h"
#include "model/topology/topology.h"
#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

TEST(ReferenceDesigns, SwitchCountsMatchThePublishedOnes) {
  std::ifstream table(RAILFAB_SOURCE_DIR "/../shared/reference-designs.tsv");
  std::string line;
  if (!std::getline(table, line)) {
    GTEST_SKIP()
        << "../shared/reference-designs.tsv, which is no part of the repository, is absent";
  }
  const auto titles = split(line, '\t');
  int checked = 0;
  while (std::getline(table, line)) {
    const auto cells = split(line, '\t');
    const auto cell = [&](const char* title) {
      return cells.at(std::ranges::find(titles, title) - titles.begin());
    };
    if (cells.size() != titles.size() || !cell("note").starts_with("AGREES") ||
        (cell("topology") != "fat-tree" && cell("topology") != "rail-optimized")) {
      continue;
    }
    SCOPED_TRACE(cell("id"));
    const Spec spec = spec_of(
        fmt::format("count: {}, gpus: {}, nics: {}, nic_speed: {}", cell("servers"),
                    cell("gpus_per_server"), cell("nics_per_server"), cell("nic_gbps")),
        fmt::format(
            "topology: {}, switch: {{ports: {}, speed: {}}}, planes: {}, oversubscription: '{}'",
            cell("topology"), cell("switch_ports"), cell("port_gbps"), cell("planes"),
            cell("oversubscription")));
    Warnings ignored;
    const auto tiers = summarize(build_fabric(spec, ignored), kBackend).tiers;
    std::size_t tier = 0;
    for (const auto* title : {"leaves", "spines", "cores"}) {
      if (!cell(title).empty()) {
        EXPECT_EQ(tier < tiers.size() ? tiers[tier].switches : 0, std::stoi(cell(title))) << title;
      }
      ++tier;
    }
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace railfab
