// The installed API against the JSON of the program in $RAILFAB.
#include <gtest/gtest.h>
#include <railfab/railfab.h>

#include <cstdio>
#include <future>
#include <nlohmann/json.hpp>

namespace railfab::api {
namespace {

using Json = nlohmann::json;

const std::string kSpec = "examples/fat-tree.yaml";
const std::vector<Flow> kFlows{{0, 200, 1 << 30}, {1, 200, 1 << 20, 12.125}, {2, 3, 4096}};
const std::string kFlowsFlag = " --flows - <<END\n0,200,1G,0\n1,200,1M,12.125\n2,3,4096,0\nEND";

Json command(const std::string& name, const std::string& words) {
  FILE* output = popen(("\"$RAILFAB\" " + name + " --json " + words).c_str(), "r");
  Json json = Json::parse(output);
  pclose(output);
  return json;
}

// The JSON has ten significant digits.
void expect_same(std::optional<double> figure, const Json& printed) {
  ASSERT_EQ(figure.has_value(), !printed.is_null());
  if (figure) {
    EXPECT_NEAR(*figure, printed.get<double>(), 1e-9 * *figure);
  }
}

void expect_same(const Prediction& prediction, const Json& printed) {
  const Json& result = printed.at("results").at(0);
  expect_same(prediction.time_us, result.at("time_us"));
  expect_same(prediction.algbw_GBps, result.at("algbw_GBps"));
  expect_same(prediction.busbw_GBps, result.at("busbw_GBps"));
  expect_same(prediction.busbw_low_GBps, result.at("busbw_low_GBps"));
  expect_same(prediction.busbw_high_GBps, result.at("busbw_high_GBps"));
  EXPECT_EQ(Json(prediction.notes), printed.at("notes"));
  const Json flows = printed.value("flows", Json::array());
  ASSERT_EQ(prediction.finish_us.size(), flows.size());
  for (std::size_t index = 0; index < flows.size(); ++index) {
    expect_same(prediction.finish_us[index], flows[index].at("finish_us"));
  }
}

void expect_same(const PathPlan& plan, const Json& printed) {
  EXPECT_EQ(plan.max_link_load, printed.at("max_link_load"));
  EXPECT_EQ(plan.lower_bound, printed.at("lower_bound"));
  Json expected;
  for (const Json& row : printed.at("paths")) {
    Json ways = row.value("other_paths", Json::array());
    ways.insert(ways.begin(), row);
    for (const Json& way : ways) {
      expected.push_back({row.at("src"), row.at("dst"), way.at("hops"), way.at("sids")});
    }
  }
  Json paths;
  for (const Path& path : plan.paths) {
    Json hops = Json::array();
    for (const Hop& hop : path.hops) {
      hops.push_back({{"device", hop.device}, {"port", hop.port}});
    }
    paths.push_back({path.src, path.dst, hops, path.sids});
  }
  EXPECT_EQ(paths, expected);
}

template <class Call>
Diagnostic refusal_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(error.diagnostic().cause), std::string::npos);
    return error.diagnostic();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

TEST(Api, DesignsAsTheCommandDoes) {
  // The second names a file beside it.
  for (const std::string spec : {"examples/four-networks.yaml", "examples/custom.yaml"}) {
    const Design design = Cluster::load(spec).design();
    const Json printed = command("design", spec);
    EXPECT_EQ(design.servers, printed.at("servers"));
    EXPECT_EQ(design.gpus, printed.at("gpus"));
    const Json& totals = printed.at("plant").at("network");
    EXPECT_NEAR(design.cost_usd, totals.at("cost_usd").get<double>(), 0.01);
    expect_same(design.power_w, totals.at("power_w"));
    EXPECT_EQ(design.placeholder_prices, totals.at("placeholder_prices"));
    ASSERT_EQ(design.fabrics.size(), printed.at("fabrics").size());
    for (const Fabric& fabric : design.fabrics) {
      const Json& own = printed.at("fabrics").at(fabric.name);
      EXPECT_EQ(fabric.switches, own.at("switches"));
      EXPECT_EQ(fabric.links, own.at("links"));
      expect_same(fabric.bisection_tbps, own.at("bisection_tbps"));
      ASSERT_EQ(fabric.tiers.size(), own.at("tiers").size());
      auto row = own.at("tiers").begin();
      for (const Tier& tier : fabric.tiers) {
        EXPECT_EQ(
            Json({tier.role, tier.switches, tier.downlinks, tier.uplinks}),
            Json({row->at("role"), row->at("switches"), row->at("downlinks"), row->at("uplinks")}));
        expect_same(tier.oversubscription, row++->at("oversubscription"));
      }
    }
  }
}

TEST(Api, SimulatesAsTheCommandDoes) {
  const Cluster cluster = Cluster::load(kSpec);
  const std::string words = kSpec + " --explain off";
  expect_same(cluster.simulate(), command("simulate", words));
  expect_same(
      cluster.simulate({"all_gather", 1 << 24, "gpu[003-010]"},
                       {{"spine01"}, {"leaf02=50%"}, 7, 1}),
      command("simulate", words + " --collective all_gather --size 16M --hosts 'gpu[003-010]' "
                                  "--fail spine01 --slow leaf02=50% --seed 7"));
  expect_same(cluster.simulate_flows(kFlows), command("simulate", words + kFlowsFlag));
}

TEST(Api, PlansAsTheCommandDoes) {
  expect_same(Cluster::load(kSpec).plan_paths({}, {{"spine02"}}),
              command("paths", kSpec + " --fail spine02"));
  for (const std::string setting :
       {"paths.headend=nic", "paths.headend=leaf", "backend.load_balancing=srv6-spray"}) {
    expect_same(Cluster::load(kSpec, {setting}).plan_flow_paths(kFlows),
                command("paths", kSpec + " --set " + setting + kFlowsFlag));
  }
}

TEST(Api, ThreadsMayShareACluster) {
  const Cluster cluster = Cluster::load(kSpec);
  auto other = std::async(std::launch::async, [cluster] { return cluster.simulate(); });
  const Prediction own = cluster.simulate();
  EXPECT_EQ(own.time_us, other.get().time_us);
}

TEST(Api, ErrorsAreTheCommands) {
  const std::string yaml = "servers: {count: 4}\nbackend:\n  swich: sn5600\n";
  const Diagnostic error = refusal_of([&] { Cluster::parse(yaml); });
  EXPECT_EQ(error.file, "yaml");
  const Json printed = command("design", "- <<END\n" + yaml + "END").at("errors").at(0);
  EXPECT_EQ(Json({error.code, error.line, error.column, error.cause, error.fix}),
            Json({"unknown_key", 3, 3, printed.at("cause"), printed.at("fix")}));
}

TEST(Api, ErrorsNameWhatIsAtFault) {
  const Cluster cluster = Cluster::load(kSpec);
  EXPECT_EQ(refusal_of([] { Cluster::load("missing.yaml"); }).file, "missing.yaml");
  EXPECT_EQ(refusal_of([] { Cluster::load(kSpec, {"servers.count=0"}); }).file, "overrides");
  EXPECT_EQ(refusal_of([] { Cluster::load(kSpec, {"backend.tiers=1"}); }).code, "infeasible");
  EXPECT_EQ(refusal_of([&] { cluster.simulate({"gossip"}); }).file, "name");
  EXPECT_EQ(refusal_of([&] { cluster.simulate({"alltoall", -1}); }).file, "size_bytes");
  EXPECT_EQ(refusal_of([&] { cluster.plan_paths({}, {{"spine99"}}); }).file, "fail");
  EXPECT_EQ(refusal_of([&] { cluster.simulate_flows(kFlows, {{}, {}, 1, -1}); }).file, "threads");
  EXPECT_EQ(refusal_of([&] { cluster.simulate_flows({}); }).file, "flows");
  for (const Flow& bad : {Flow{-1, 1, 1}, {0, 1 << 20, 1}, {5, 5, 1}, {0, 1, -1}, {0, 1, 1, NAN}}) {
    EXPECT_EQ(refusal_of([&] { cluster.simulate_flows({bad}); }).line, 1);
    EXPECT_EQ(refusal_of([&] { cluster.plan_flow_paths({kFlows[0], bad}); }).line, 2);
  }
}

TEST(Api, WarningsAreKept) {
  const auto warnings = Cluster::load(kSpec, {"backend.torus.dimensions=2"}).warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings.front().code, "unused_key");
}

}  // namespace
}  // namespace railfab::api
