#include "model/topology/topology.h"

#include <fmt/core.h>

#include <array>
#include <unordered_set>

#include "model/fabric/naming.h"
#include "model/topology/clos_builder.h"

namespace railfab {
namespace {

struct Builder {
  Topology value;
  void (*add_network)(NetworkDraft& draft);
};

constexpr auto kBuilders = std::to_array<Builder>({
    {Topology::fat_tree, add_clos},
    {Topology::rail_optimized, add_clos},
});

void add_servers(Fabric& fabric, const ServerSpec& servers) {
  fabric.servers = {servers.model, servers.count.value, servers.gpus.value, servers.scale_up};
  for (int i = 0; i < servers.count.value; ++i) {
    fabric.devices.add({.name = servers.names.empty()
                                    ? numbered_name("gpu", i, servers.max_count.value, 3)
                                    : servers.names[i],
                        .slot = i});
  }
}

void require_distinct_names(const Fabric& fabric, const Spec& spec) {
  std::unordered_set<std::string_view> names;
  for (const Device& device : fabric.devices) {
    if (!names.insert(device.name).second) {
      throw InputError(
          {.where = spec.servers.count.where,
           .cause = fmt::format("a server and a switch are both named {}", device.name),
           .fix = "choose other names in servers.names"});
    }
  }
}

}  // namespace

Fabric build_fabric(const Spec& spec, Warnings& warnings) {
  Fabric fabric;
  fabric.name = spec.name;
  add_servers(fabric, spec.servers);
  NetworkDraft draft(fabric, spec.servers, spec.backend, warnings);
  row_of(kBuilders, spec.backend.topology.value).add_network(draft);
  draft.finish();
  require_distinct_names(fabric, spec);
  fabric.index_links();
  return fabric;
}

}  // namespace railfab
