#include "model/spec/catalog.h"

#include "support/clusters.h"
#include "support/errors.h"

namespace railfab {
namespace {

TEST(Catalog, EveryEntryLoadsAndHasASource) {
  const Catalog catalog;
  for (const YamlNode& entry : catalog.entries("servers").children) {
    EXPECT_NO_THROW(spec_of("count: 1, model: " + entry.key.value, "switch: sn5600"));
  }
  for (const YamlNode& entry : catalog.entries("switches").children) {
    if (const auto* technology = entry.find("technology")) {
      EXPECT_NO_THROW(spec_of("count: 1", fmt::format("technology: {}, switch: {}",
                                                      technology->text, entry.key.value)));
    } else {
      EXPECT_TRUE(entry.key.value.starts_with("generic")) << entry.key.value;
    }
  }
  for (const auto& [kind, key] :
       {std::pair{"nics", "switch: sn5600, nic"}, {"presets", "preset"}}) {
    for (const YamlNode& entry : catalog.entries(kind).children) {
      EXPECT_NO_THROW(spec_of("count: 1", fmt::format("{}: {}", key, entry.key.value)));
    }
  }
  for (const std::string_view kind : kCatalogKinds) {
    for (const YamlNode& entry : catalog.entries(kind).children) {
      const auto* source = entry.find("source");
      EXPECT_TRUE(source != nullptr && !source->text.empty()) << entry.key.value;
    }
  }
}

TEST(Catalog, HasThePromisedServers) {
  for (const auto& [model, domain, bytes_per_second] : {std::tuple{"dgx-a100", 8, 300e9},
                                                        {"dgx-h100", 8, 450e9},
                                                        {"DGX H200", 8, 450e9},
                                                        {"dgx_b200", 8, 900e9},
                                                        {"gb200-nvl72", 72, 900e9}}) {
    const Spec spec = spec_of(fmt::format("count: 18, model: {}", model), "switch: sn5600");
    EXPECT_EQ(spec.servers.scale_up.gpus.value, domain) << model;
    EXPECT_EQ(spec.servers.scale_up.bandwidth.bytes_per_second(), bytes_per_second) << model;
  }
}

TEST(Catalog, KeysBesideAPresetOverrideIt) {
  const NetworkSpec plain = spec_of("count: 1", "preset: Quantum_2").backend;
  EXPECT_EQ(plain.switch_at(1).model, "qm9700");
  EXPECT_EQ(plain.load_balancing.value, LoadBalancing::adaptive);
  EXPECT_TRUE(plain.has_in_network_reduction);

  const NetworkSpec adjusted =
      spec_of("count: 1", "preset: spectrum-x, load_balancing: ecmp, switch: {reserved_ports: 2}")
          .backend;
  EXPECT_EQ(adjusted.switch_at(1).model, "sn5600");
  EXPECT_EQ(adjusted.switch_at(1).reserved_ports.value, 2);
  EXPECT_EQ(adjusted.load_balancing.value, LoadBalancing::ecmp);
  EXPECT_EQ(spec_of("count: 1", "preset: spectrum-x, switch: {ports: 8, speed: 400G}")
                .backend.switch_at(1)
                .model,
            "");
}

TEST(Catalog, AnImpossibleMixIsRefused) {
  for (const auto& [servers, backend, cause] :
       {std::tuple{"count: 1", "preset: quantum-2, switch: sn5600", "is an ethernet switch"},
        {"count: 1", "preset: quantum-2, nic: thor-2", "does not speak infiniband"},
        {"count: 1", "preset: tomahawk-5, in_network_reduction: sharp", "needs InfiniBand"},
        {"count: 1, nic_speed: 800G", "preset: spectrum-x", "runs at up to 400G"}}) {
    EXPECT_THAT(error_of<InfeasibleError>([&] { spec_of(servers, backend); }), HasSubstr(cause));
  }
}

TEST(Catalog, UsersAddAndChangeEntries) {
  const Spec spec = spec_of("count: 1, model: dgx-h100", "switch: ours",
                            "catalog:\n"
                            "  servers: {DGX_H100: {watts: 8kW}}\n"
                            "  switches: {ours: {like: sn5600, ports: 32, price: $40000}}");
  EXPECT_EQ(spec.servers.figures.power, Watts{8000});
  EXPECT_EQ(spec.servers.figures.units, 8);
  const SwitchSpec& ours = spec.backend.switch_at(1);
  EXPECT_EQ(ours.ports.value, 32);
  EXPECT_EQ(ours.speed.value, gbps(800));
  EXPECT_EQ(ours.figures.price->basis, PriceBasis::user);

  EXPECT_THAT(error_of([] {
                spec_of("count: 1", "switch: ours", "catalog: {switches: {ours: {prots: 8}}}");
              }),
              AllOf(HasSubstr("spec.yaml:3:29"), HasSubstr("'ports'")));
}

}  // namespace
}  // namespace railfab
