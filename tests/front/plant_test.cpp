#include <map>
#include <set>

#include "core/text.h"
#include "support/program.h"

namespace railfab {
namespace {

using PlantLists = Program;
using ListRow = std::map<std::string, std::string>;

// For lists without quoted cells.
std::vector<ListRow> rows_of_list(const std::string& csv) {
  const auto lines = split(trim(csv), '\n');
  const auto titles = split(lines[0], ',');
  std::vector<ListRow> rows(lines.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto cells = split(lines[row + 1], ',');
    EXPECT_EQ(cells.size(), titles.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      rows[row][titles.at(i)] = cells[i];
    }
  }
  return rows;
}

TEST_F(PlantLists, TheBillAgreesWithTheCableList) {
  for (const auto* example : {"site", "multi-plane", "four-networks", "torus", "two-sites"}) {
    SCOPED_TRACE(example);
    const auto plant = json_of(fmt::format("design examples/{}.yaml -o out", example)).at("plant");
    const auto runs = rows_of_list(folder.read("out/cables.csv"));
    std::set<std::string> labels;
    std::map<std::string, std::set<std::string>> cables_by_part;
    for (const ListRow& run : runs) {
      labels.insert(run.at("label"));
      cables_by_part[run.at("part")].insert(run.at("cable"));
    }
    EXPECT_EQ(labels.size(), rows_of_list(folder.read("out/links.csv")).size());

    double cost = 0;
    for (const ListRow& part : rows_of_list(folder.read("out/bom.csv"))) {
      const std::string& kind = part.at("kind");
      cost += kind == "server" || kind == "rack" ? 0 : std::stod(part.at("total_cost_usd"));
      if (kind == "cable" || kind == "fibre") {
        EXPECT_EQ(cables_by_part[part.at("part")].size(), std::stoul(part.at("quantity")));
        cables_by_part.erase(part.at("part"));
      }
    }
    EXPECT_THAT(cables_by_part, IsEmpty());
    EXPECT_NEAR(cost, plant.at("network").at("cost_usd").get<double>(), 0.01);
  }
}

TEST_F(PlantLists, AnEditedBillIsAPriceList) {
  const std::string design = "design examples/h100-256.yaml";
  const Outcome first = run(design + " -o out");
  EXPECT_THAT(first.out, HasSubstr("placeholder prices"));
  const auto cost = json_of(design).at("plant").at("network").at("cost_usd");

  folder.write("quoted.csv", replace_all(folder.read("out/bom.csv"), "placeholder", "quoted"));
  const Outcome second =
      run(fmt::format("{} --json --set catalog.prices={}", design, folder.path("quoted.csv")));
  EXPECT_EQ(second.err, "");
  EXPECT_EQ(second.json().at("plant").at("network").at("placeholder_prices"), false);
  EXPECT_EQ(second.json().at("plant").at("network").at("cost_usd"), cost);
}

TEST_F(PlantLists, AMisspeltPartIsPointedOut) {
  EXPECT_THAT(run("design examples/superpod-h100-127.yaml --set catalog.prices.qm970=5").err,
              HasSubstr("the nearest is 'qm9700'"));
}

TEST_F(PlantLists, NamesStayTextInASpreadsheet) {
  folder.write(
      "links.csv",
      "a_device,a_port,b_device,b_port,speed_gbps\n"
      "007,eth0,=SUM(A1),1/1,400\nmar1,eth0,=SUM(A1),1/2,400\nnœud,eth0,=SUM(A1),1/3,400\n");
  folder.write("spec.yaml",
               "servers: {count: 3, gpus: 1}\nbackend: {topology: custom, links: links.csv}");
  json_of("design spec.yaml -o out");
  EXPECT_THAT(folder.read("out/cables.csv"),
              AllOf(::testing::StartsWith("\ufefflabel,"), HasSubstr(",'007,"),
                    HasSubstr(",'mar1,"), HasSubstr(",\"'=SUM(A1)\","), HasSubstr(",'1/2,")));
}

}  // namespace
}  // namespace railfab
