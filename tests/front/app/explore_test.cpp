#include "support/program.h"

namespace railfab {
namespace {

class Explore : public Program {
 protected:
  static std::string search(const std::string& flags = "") {
    return "explore --gpus 128 --switch qm9700 --switch tomahawk-4 --trials 2 " + flags;
  }

  static bool is_as_good(const nlohmann::json& a, const nlohmann::json& b) {
    return a.at("cost_usd") <= b.at("cost_usd") && a.at("power_w") <= b.at("power_w") &&
           a.at("blast_radius") <= b.at("blast_radius") &&
           a.at("bound_busbw_GBps") >= b.at("bound_busbw_GBps");
  }
};

TEST_F(Explore, TheFrontCoversEveryDesignAndHoldsNoneThatIsBeaten) {
  const auto found = json_of(search());
  const auto& front = found.at("front");
  for (const auto& design : found.at("designs")) {
    EXPECT_TRUE(
        std::ranges::any_of(front, [&](const auto& kept) { return is_as_good(kept, design); }));
    for (const auto& kept : front) {
      EXPECT_TRUE(!is_as_good(design, kept) || is_as_good(kept, design)) << design << kept;
    }
  }
}

TEST_F(Explore, PassesOverACheaperDesignThatOneSwitchCanStop) {
  const auto found = json_of("explore --gpus 128 --switch tomahawk-4 --trials 1");
  for (const auto& design : found.at("front")) {
    if (design.at("name") == found.at("recommended")) {
      EXPECT_LT(design.at("blast_radius_gpus"), 128);
    }
  }
  EXPECT_THAT(found.at("reason"), HasSubstr("no one switch stops every GPU"));
}

TEST_F(Explore, PassesOverDesignsThatDwarfTheCluster) {
  const Outcome outcome = run("explore --gpus 256 --switch 7800r4 --set backend.tiers=4");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("16,384"));
  EXPECT_EQ(run("explore --gpus 256 --set servers.count=4").exit_code, 2);
}

TEST_F(Explore, EachSpecGivesTheSameFigures) {
  const auto found = json_of(search("-o out"));
  EXPECT_EQ(folder.read("out/recommended.yaml"),
            folder.read("out/" + found.at("recommended").get<std::string>() + ".yaml"));
  EXPECT_EQ(run("build out/recommended.yaml --trials 1 -o built").exit_code, 0);
  for (const auto& design : found.at("front")) {
    const std::string spec = "out/" + design.at("name").get<std::string>() + ".yaml";
    EXPECT_EQ(design.at("spec"), folder.read(spec));
    const auto result =
        json_of("simulate --collective alltoall --trials 2 " + spec).at("results").at(0);
    EXPECT_NEAR(result.at("bound_busbw_GBps"), design.at("bound_busbw_GBps"), 1e-5);
    if (!design.at("predicted_busbw_GBps").is_null()) {
      EXPECT_EQ(result.at("busbw_GBps"), design.at("predicted_busbw_GBps"));
    }
    const std::string built = json_of("design " + spec).dump();
    EXPECT_THAT(built, AllOf(HasSubstr(design.at("cost_usd").dump()),
                             HasSubstr(design.at("power_w").dump())));
  }
}

TEST_F(Explore, KeepsWithinItsLimits) {
  const auto front = json_of(search()).at("front");
  const double cost = front.at(0).at("cost_usd").get<double>() + 1;
  const double power = front.at(0).at("power_w").get<double>() + 1;
  const auto limited =
      json_of(search(fmt::format("--budget '${}M' --power {}kW", cost / 1e6, power / 1e3)));
  EXPECT_LT(limited.at("front").size(), front.size());
  for (const auto& design : limited.at("front")) {
    EXPECT_LE(design.at("cost_usd"), cost);
    EXPECT_LE(design.at("power_w"), power);
  }
}

TEST_F(Explore, WhenNothingFitsItsAdviceDoes) {
  const Outcome refused = run(search("--budget 10k --power 0.001MW --json"));
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("the nearest"));
  const std::string fix = refused.json().at("errors").at(0).at("fix");
  EXPECT_EQ(run(search(fix.substr(4, fix.find(',') - 4))).exit_code, 0) << fix;
}

TEST_F(Explore, PrintsTheSameOnAnyNumberOfThreads) {
  const std::string text = run(search("--threads 1")).out;
  EXPECT_EQ(run(search("--threads 3")).out, text);
  EXPECT_THAT(text, AllOf(HasSubstr("placeholder prices"), HasSubstr("Recommended: design"),
                          HasSubstr("backend:\n")));
}

TEST_F(Explore, SpecsKeepTheUsersServersPricesAndSettings) {
  std::filesystem::create_directory(folder.path("mine"));
  folder.write("mine/hardware.yaml", "switches: {ours: {like: tomahawk-4, ports: 32}}\n");
  folder.write("mine/base.yaml",
               "name: 'a \"b\": c'\nservers: {names: 'n[1-4]', gpus: 4}\ncatalog: hardware.yaml\n");
  json_of(
      "explore --gpus 62 --spec mine/base.yaml --switch ours --collective all_reduce "
      "--set backend.load_balancing=spray -o out");
  EXPECT_THAT(folder.read("out/recommended.yaml"), HasSubstr("load_balancing: spray"));
  const auto design = json_of("design out/recommended.yaml");
  EXPECT_EQ(design.at("gpus"), 64);
  EXPECT_EQ(design.at("name"), "a \"b\": c");
}

TEST_F(Explore, RefusesBadInput) {
  for (const auto* flags :
       {"--gpus 0", "--gpus 64 --budget lots", "--gpus 64 --power 0", "--gpus 64 --switch qm970",
        "--gpus 64 --server dgx", "--gpus 64 --set backend.plane=2",
        "--gpus 64 --set backend.switch=qm9700"}) {
    const Outcome outcome = run(std::string("explore ") + flags);
    EXPECT_EQ(outcome.exit_code, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr("fix: ")) << flags;
  }
}

}  // namespace
}  // namespace railfab
