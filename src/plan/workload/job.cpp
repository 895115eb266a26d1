#include "plan/workload/job.h"

#include <fmt/core.h>

#include <unordered_map>

#include "core/host_list.h"
#include "core/text.h"
#include "model/fabric/naming.h"
#include "plan/workload/schedule.h"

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
    by_name.emplace(plain_name(fabric.devices[server].name), server);
  }
  for (const auto& name : expand_host_list(*hosts, kMostGpus)) {
    const auto server = by_name.find(name);
    if (server == by_name.end()) {
      throw InputError({.where = hosts->where,
                        .cause = "there is no server named " + in_quotes(name),
                        .fix = "use names from " + range});
    }
    servers.push_back(server->second);
  }
  return servers;
}

Seconds Job::distance_delay(const Node& from, const Node& to) const {
  const Fabric& fabric = forwarding.fabric;
  return fabric.distance_delay(forwarding.network, fabric.server_of(from.front()),
                               fabric.server_of(to.front()));
}

Job make_job(const Forwarding& forwarding, const std::vector<DeviceId>& servers,
             NcclSettings nccl) {
  const Fabric& fabric = forwarding.fabric;
  Job job{.forwarding = forwarding, .nccl = nccl};
  std::unordered_map<int, std::size_t> node_of_domain;
  for (const DeviceId server : servers) {
    ++job.servers;
    for (const GpuId gpu : fabric.gpus_of(server)) {
      require_alive(forwarding, gpu);
      const auto node = node_of_domain.try_emplace(fabric.scale_up_domain(gpu), job.nodes.size());
      job.nodes.resize(node_of_domain.size());
      job.nodes[node.first->second].push_back(gpu);
      ++job.ranks;
    }
  }
  if (job.ranks < 2) {
    throw InfeasibleError(
        {.cause = fmt::format("a collective needs at least 2 GPUs, and the job has {}", job.ranks),
         .fix = "give it more servers"});
  }
  return job;
}

}  // namespace railfab
