#include "support/program.h"

namespace railfab {
namespace {

using TraceCommand = Program;

TEST_F(TraceCommand, CablesAreRowsOfTheLinkListAndLatenciesAddUp) {
  ASSERT_EQ(run("design examples/reliability.yaml -o out").exit_code, 0);
  const std::string links = folder.read("out/links.csv");
  const auto routes = json_of("trace examples/reliability.yaml 1 gpu064:5").at("routes");
  ASSERT_EQ(routes.size(), 2);
  for (const auto& route : routes) {
    double total = 0;
    for (const auto& hop : route.at("hops")) {
      total += hop.at("latency_ns").get<double>();
      if (hop.at("kind") == "cable") {
        std::string from = hop.at("from");
        std::string to = hop.at("to");
        std::ranges::replace(from, ':', ',');
        std::ranges::replace(to, ':', ',');
        EXPECT_THAT(links, ::testing::AnyOf(HasSubstr(fmt::format("{},{},", from, to)),
                                            HasSubstr(fmt::format("{},{},", to, from))));
      }
    }
    EXPECT_NEAR(route.at("latency_ns").get<double>(), total, 1e-3);
  }
}

TEST_F(TraceCommand, SaysWhenThereIsNoWayOrNoSuchDomain) {
  EXPECT_THAT(run("trace examples/h100-256.yaml 0 8 --fail gpu002").out, HasSubstr("no way"));
  EXPECT_EQ(run("trace examples/h100-256.yaml 0 8 --domain storage").exit_code, 1);
  EXPECT_EQ(run("trace examples/h100-256.yaml 0 256").exit_code, 2);
}

}  // namespace
}  // namespace railfab
