#include "model/spec/spec_reader.h"

#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

constexpr const char* kSmallSpec = "servers:\n  count: 32\nbackend:\n  switch: sn5600\n";

Spec small_spec_with(std::initializer_list<const char*> assignments) {
  std::vector<Text> overrides;
  for (const auto* assignment : assignments) {
    overrides.push_back({assignment, {"--set"}});
  }
  return read_spec({"s", kSmallSpec}, overrides);
}

TEST(SpecReader, Defaults) {
  const Spec spec = small_spec_with({});
  EXPECT_EQ(spec.servers.gpus.value, 8);
  EXPECT_EQ(spec.servers.max_count.value, 32);
  EXPECT_EQ(spec.servers.scale_up.gpus.value, 8);
  EXPECT_EQ(spec.servers.scale_up.bandwidth, gbps(3600));
  EXPECT_EQ(spec.backend.nics.value, 8);
  EXPECT_EQ(spec.backend.nic_speed.value, gbps(400));
  EXPECT_EQ(spec.backend.topology.value, Topology::rail_optimized);
  EXPECT_EQ(spec.backend.load_balancing.value, LoadBalancing::ecmp);
  EXPECT_EQ(
      spec_of("count: 1", "switch: qm9700, technology: InfiniBand").backend.load_balancing.value,
      LoadBalancing::adaptive);
  EXPECT_EQ(spec_of("names: 'n[1-5]'", "switch: sn5600").servers.count.value, 5);
}

TEST(SpecReader, SpellingsOfKeysAndValues) {
  for (const auto& [servers, backend] : {
           std::pair{"nic_speed: 200G", "topology: rail-optimised, oversubscription: 3:1"},
           {"NIC-Speed: 200 Gbps", "Topology: Rail Optimized, oversubscription: '3:1'"},
           {"nic speed: 200GbE", "topology: RAIL_OPTIMIZED, oversubscription: 3"},
           {"nic_speed: HDR", "oversubscription: [48:16]"},
       }) {
    const Spec spec = spec_of(fmt::format("count: '1,024', {}", servers),
                              fmt::format("switch: SN5600, {}", backend));
    EXPECT_EQ(spec.servers.count.value, 1024);
    EXPECT_EQ(spec.backend.nic_speed.value, gbps(200)) << servers;
    EXPECT_EQ(spec.backend.topology.value, Topology::rail_optimized) << backend;
    EXPECT_EQ(spec.backend.clos.oversubscription.at(0).value, (Ratio{3, 1})) << backend;
  }
}

TEST(SpecReader, KeysBesideAModelOverrideItInAnyOrder) {
  const Spec spec =
      spec_of("nics: 4, model: dgx-a100, count: 1", "switch: {ports: 32, model: sn5600}");
  EXPECT_EQ(spec.backend.nics.value, 4);
  EXPECT_EQ(spec.backend.nic_speed.value, gbps(200));
  EXPECT_EQ(spec.backend.switch_at(2).ports.value, 32);
  EXPECT_EQ(spec.backend.switch_at(2).speed.value, gbps(800));
}

// A missing section is refused before any value, so a map gets those that it lacks.
std::string with_both_sections(std::string text) {
  const bool is_map = text.find(':') != std::string::npos;
  text += is_map && !text.starts_with("servers") ? "\nservers: {count: 1}" : "";
  text += is_map && !text.starts_with("backend") ? "\nbackend: {switch: sn5600}" : "";
  return text;
}

TEST(SpecReader, RefusalsNameLineCauseAndFix) {
  for (const auto& row : {
           std::pair{"", "s:1: the spec is empty"},
           {"- a", "s:1: the spec is not a map"},
           {"version: 2\nnew_key: 1", "s:1:10: version is 2, and this railfab reads version 1"},
           {"servers:\n  gpus: 8", "s:1:1: servers has no count"},
           {"servers:\n  count:", "s:2:3: servers.count has no value"},
           {"servers:\n  cuont: 1",
            "s:2:3: unknown key 'cuont' in servers; fix: did you mean 'count'?"},
           {"servers:\n  oversubscription: 2",
            "s:2:3: unknown key 'oversubscription' in servers; fix: move it under 'backend:'"},
           {"colour: red", "the nearest known key is"},
           {"servers:\ncount: 1", "s:2:1: unknown key 'count'; fix: indent it under 'servers:'"},
           {"servers: {count:1}", "put a space after the ':'"},
           {"servers:\n  count: 0", "s:2:10: servers.count is '0', which is out of range"},
           {"servers:\n  count: 131073",
            "s:2:10: that makes 1,048,584 GPUs, and the limit is 1,048,576"},
           {"servers: {count: 2, max_count: 1}", "below the count of 2"},
           {"servers: {count: 2, names: a}", "has 1 name, but servers.count is 2"},
           {"servers: {model: dgx-h10}", "the nearest is dgx-h100"},
           {"nccl: {version: 2.2}", "how YAML tools rewrite a bare 2.20"},
           {"servers: {nic_speed: “400G}", "typographic quotes"},
           {"servers: {scale_up: {bandwidth: 450}}", "may mean bits or bytes"},
           {"servers: {count: 1, scale_up: {gpus: 12}}", "cuts across servers of 8"},
           {"backend:\n  tiers: 2", "s:1:1: backend has no switch"},
           {"backend:\n  oversubscription: 181",
            "s:2:21: backend.oversubscription is '181', which is how YAML 1.1"},
           {"backend:\n  oversubscription: 1,5:1", "may be a decimal mark"},
           {"backend: {planes: 3}", "use 1, 2, 4 or 8"},
           {"backend: {switch: {ports: 64}}", "has no speed"},
           {"backend: {switch: [a, b, c, d, e]}", "has 5 items"},
           {"backend: {switch: {model: sn5600, breakouts: 4x400G}}", "more than a 800G port"},
           {"nccl: {env: {NCCL_ALGO: a b}}", "a shell would not read as plain text"},
       }) {
    EXPECT_THAT(error_of([&] { read_spec({"s", with_both_sections(row.first)}, {}); }),
                HasSubstr(row.second));
  }
  EXPECT_THAT(error_of([] { read_spec({"s", "servers: {count: 1}"}, {}); }),
              HasSubstr("the spec has no 'backend'"));
  EXPECT_NO_THROW(spec_of("count: 131072", "switch: sn5600"));
}

TEST(SpecReader, OverridesReplaceAndAddKeys) {
  const Spec spec = small_spec_with({"servers.count=1", "Servers.Count=2", "servers.names=n[1-2]",
                                     "backend.oversubscription=[3:1, 2:1]",
                                     "backend.switch.ports=32", "nccl.env.NCCL_IB_HCA==mlx5_0"});
  EXPECT_EQ(spec.servers.count.value, 2);
  EXPECT_THAT(spec.servers.names, ElementsAre("n1", "n2"));
  EXPECT_EQ(spec.backend.clos.oversubscription.at(1).value, (Ratio{2, 1}));
  EXPECT_EQ(spec.backend.switch_at(1).ports.value, 32);
  EXPECT_EQ(spec.backend.switch_at(1).speed.value, gbps(800));
  EXPECT_EQ(spec.nccl.env.at(0).value.value, "=mlx5_0");
}

TEST(SpecReader, ErrorsInOverridesPointAtTheFlag) {
  for (const auto& row : {
           std::pair{"servers.count", "--set: 'servers.count' is not KEY=VALUE"},
           {"servers.count=", "--set: servers.count has no value"},
           {"servers.cont=1", "--set: unknown key 'cont'"},
           {"backend.switch={ports: x}", "--set: backend.switch.ports is 'x'"},
       }) {
    EXPECT_THAT(error_of([&] { small_spec_with({row.first}); }), HasSubstr(row.second));
  }
}

}  // namespace
}  // namespace railfab
