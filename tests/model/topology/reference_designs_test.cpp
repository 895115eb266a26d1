#include <fstream>
#include <map>

#include "model/fabric/summary.h"
#include "model/topology/random_spec.h"
#include "support/errors.h"

namespace railfab {
namespace {

// For the published designs that do not follow the default rules.
Settings keys_for(const std::string& id) {
  const std::map<std::string, Settings> keys{
      {"superpod-gb200-16su",
       {"backend.servers_per_leaf=18", "backend.servers_per_pod=144", "backend.rails_per_pod=1",
        "backend.spines=6", "backend.uplinks=[18, 24]"}},
      {"juniper-jvd-lab", {"backend.servers_per_leaf=4", "backend.spines=4"}},
      {"meta-24k",
       {"backend.switch=[{ports: 64, speed: 400G}, {ports: 256, speed: 400G}]",
        "backend.servers_per_leaf=2", "backend.servers_per_pod=384"}},
      {"frontier", {"backend.dragonfly.links_per_pair=4"}},
  };
  if (id.starts_with("superpod-h100")) {
    return {"backend.manager_ports=4"};
  }
  return keys.contains(id) ? keys.at(id) : Settings{};
}

using PublishedRow = std::map<std::string, std::string>;

Settings settings_for(const PublishedRow& row) {
  Settings settings;
  for (const auto& [key, column] : {std::pair{"servers.count", "servers"},
                                    {"servers.gpus", "gpus_per_server"},
                                    {"servers.nics", "nics_per_server"},
                                    {"servers.nic_speed", "nic_gbps"},
                                    {"backend.topology", "topology"},
                                    {"backend.planes", "planes"},
                                    {"backend.oversubscription", "oversubscription"}}) {
    if (!row.at(column).empty()) {
      settings.push_back(fmt::format("{}={}", key, row.at(column)));
    }
  }
  if (const auto& ports = row.at("switch_ports"); !ports.empty() && ports != "0") {
    settings.push_back(
        fmt::format("backend.switch={{ports: {}, speed: {}}}", ports, row.at("port_gbps")));
  }
  std::ranges::copy(keys_for(row.at("id")), std::back_inserter(settings));
  return settings;
}

void expect_published_links(const PublishedRow& row, const NetworkSummary& summary) {
  // Those tables count twin-link cables, and some give only the links between switches.
  const int links_per_cable = row.at("note").find("DIFFERS on cables") == std::string::npos ? 1 : 2;
  const auto cables = split(row.at("cables"), '+');
  for (std::size_t tier = 0; tier < cables.size(); ++tier) {
    if (!cables[tier].empty()) {
      const auto links = tier < summary.tiers.size() ? summary.tiers[tier].down.count
                                                     : summary.tiers.back().across.count;
      EXPECT_EQ(links, std::stoi(cables[tier]) * links_per_cable)
          << "links below tier " << tier + 1;
    }
  }
}

TEST(ReferenceDesigns, CountsMatchThePublishedOnes) {
  std::ifstream table(RAILFAB_SOURCE_DIR "/../shared/reference-designs.tsv");
  std::string line;
  if (!std::getline(table, line)) {
    GTEST_SKIP()
        << "../shared/reference-designs.tsv, which is no part of the repository, is absent";
  }
  const auto titles = split(line, '\t');
  int checked = 0;
  for (; std::getline(table, line); ++checked) {
    PublishedRow row;
    for (const auto& cell : split(line, '\t')) {
      row.emplace(titles.at(row.size()), cell);
    }
    SCOPED_TRACE(row.at("id"));
    Warnings ignored;
    const NetworkSummary summary =
        summarize(build_fabric(spec_from(settings_for(row)), ignored), kBackend);
    std::size_t tier = 0;
    for (const auto* title : {"leaves", "spines", "cores"}) {
      if (!row.at(title).empty()) {
        EXPECT_EQ(tier < summary.tiers.size() ? summary.tiers[tier].switches : 0,
                  std::stoi(row.at(title)))
            << title;
      }
      ++tier;
    }
    expect_published_links(row, summary);
  }
  EXPECT_GT(checked, 30);
}

}  // namespace
}  // namespace railfab
