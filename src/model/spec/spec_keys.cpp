#include "model/spec/spec_keys.h"

#include "model/spec/acceptance_keys.h"
#include "model/spec/addressing_keys.h"
#include "model/spec/catalog_keys.h"
#include "model/spec/custom_config_keys.h"
#include "model/spec/hosts_keys.h"
#include "model/spec/monitoring_keys.h"
#include "model/spec/nccl_keys.h"
#include "model/spec/network_keys.h"
#include "model/spec/paths_keys.h"
#include "model/spec/preset_keys.h"
#include "model/spec/qos_keys.h"
#include "model/spec/reliability_keys.h"
#include "model/spec/server_keys.h"
#include "model/spec/side_network_keys.h"
#include "model/spec/site_keys.h"
#include "model/spec/switch_keys.h"

namespace railfab {

Keys spec_keys(Spec& spec, const Catalog& catalog, const Loader& load) {
  const auto read_name = [&spec](const Field& field) {
    spec.name = field.text().value;
    if (spec.name.size() > 200) {
      field.refuse("is longer than 200 bytes", "shorten it");
    }
  };
  // The reader takes the version and the catalogue before any other key.
  const auto skip = [](const Field& /*field*/) {};
  return {
      {"version", "1", "of this file's format", skip, Key::Starter::set},
      {"name", "pod-a", "the title of reports", read_name, Key::Starter::set},
      servers_section(spec, catalog),
      backend_section(spec.backend, catalog, spec.supplies, load),
      side_network_section("storage", spec, catalog, load),
      side_network_section("frontend", spec, catalog, load),
      side_network_section("management", spec, catalog, load),
      site_section(spec.site, spec.supplies),
      {"catalog", "{prices: prices.csv}", "your own hardware and prices", skip,
       Key::Starter::omitted},
      nccl_section(spec.nccl),
      reliability_section(spec.reliability),
      tenants_section(spec.tenants),
      qos_section(spec.qos),
      paths_section(spec.paths, spec.qos),
      hosts_section(spec.hosts),
      addressing_section(spec.addressing),
      inventory_section(spec.inventory, load),
      naming_section(spec.naming),
      infiniband_section(spec.infiniband, load),
      extra_config_section(spec.extra_config),
      acceptance_section(spec.acceptance),
      monitoring_section(spec.monitoring),
  };
}

Keys spec_outline() {
  Spec unused;
  const Catalog catalog;
  const Loader no_loader;
  read_supplies(catalog, {}, unused.supplies);
  Keys keys = unbound(spec_keys(unused, catalog, no_loader));
  std::ranges::find(keys, "catalog", &Key::name)->read =
      catalog_form({{"servers", server_entry_keys()},
                    {"nics", nic_entry_keys()},
                    {"switches", switch_entry_keys()},
                    {"presets", side_network_keys(catalog, unused.supplies)}});
  return keys;
}

}  // namespace railfab
