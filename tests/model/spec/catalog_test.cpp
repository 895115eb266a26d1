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
  for (const auto* kind : {"servers", "switches"}) {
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

}  // namespace
}  // namespace railfab
