#include "plan/workload/placement.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "core/host_list.h"
#include "core/random.h"
#include "core/short_names.h"
#include "model/fabric/naming.h"

namespace railfab {

std::vector<DeviceId> find_servers(const Fabric& fabric, const std::optional<Text>& hosts) {
  std::vector<DeviceId> servers;

  for (const DeviceId server : fabric.server_ids()) {
    servers.push_back(server);
  }
  if (!hosts) {
    return servers;
  }
  const std::string range =
      fmt::format("{} to {}", plain_name(fabric.devices[servers.front()].name),
                  plain_name(fabric.devices[servers.back()].name));
  servers.clear();
  std::unordered_map<std::string, DeviceId> by_name;
  // A link list's names need not be host names; their plain forms are.
  for (const DeviceId server : fabric.server_ids()) {
    by_name.emplace(to_lower(plain_name(fabric.devices[server].name)), server);
  }
  std::unordered_set<DeviceId> named;
  for (const auto& name : expand_host_list(*hosts, kMostGpus)) {
    auto server = by_name.find(to_lower(name));
    if (server == by_name.end()) {
      server = by_name.find(to_lower(without_domain(name)));
    }
    if (server == by_name.end()) {
      throw InputError({.where = hosts->where,
                        .cause = "there is no server named " + in_quotes(name),
                        .fix = "use names from " + range});
    }
    if (!named.insert(server->second).second) {
      throw InputError({.where = hosts->where,
                        .cause = fmt::format("the host list names {} twice", server->first),
                        .fix = "name each server once"});
    }
    servers.push_back(server->second);
  }
  return servers;
}

std::vector<DeviceId> place_servers(const Fabric& fabric, const Placement& placement,
                                    std::uint64_t seed) {
  return choose_servers(find_servers(fabric, placement.hosts), placement, seed);
}

std::vector<DeviceId> choose_servers(std::vector<DeviceId> servers, const Placement& placement,
                                     std::uint64_t seed) {
  if (placement.order == ServerOrder::scattered) {
    std::ranges::stable_sort(servers, {}, [&](DeviceId server) { return draw(seed, server); });
  }
  if (placement.servers) {
    if (placement.servers->value > std::ssize(servers)) {
      throw InfeasibleError(
          {.where = placement.servers->where,
           .cause = fmt::format("the job needs {}, and can choose from only {}",
                                counted(placement.servers->value, "server"), servers.size()),
           .fix = "ask for fewer, or raise servers.count"});
    }
    servers.resize(placement.servers->value);
  }
  return servers;
}

std::vector<GpuId> gpus_on(const Fabric& fabric, const std::vector<DeviceId>& servers,
                           const std::optional<Located<int>>& gpus_per_server) {
  const int used = gpus_per_server ? gpus_per_server->value : fabric.servers.gpus;
  if (gpus_per_server && used > fabric.servers.gpus) {
    throw InfeasibleError({.where = gpus_per_server->where,
                           .cause = fmt::format("the job needs {} in each server, and they have {}",
                                                counted(used, "GPU"), fabric.servers.gpus),
                           .fix = "ask for fewer, or raise servers.gpus"});
  }
  std::vector<GpuId> gpus;
  for (const DeviceId server : servers) {
    for (int index = 0; index < used; ++index) {
      gpus.push_back(fabric.gpus_of(server)[index]);
    }
  }
  return gpus;
}

}  // namespace railfab
