#include "plan/workload/job.h"

#include <fmt/core.h>

#include <unordered_map>

#include "core/host_list.h"
#include "core/text.h"

namespace railfab {
namespace {

std::vector<DeviceId> find_servers(const Fabric& fabric, const std::optional<Text>& hosts) {
  std::vector<DeviceId> servers;
  std::unordered_map<std::string_view, DeviceId> by_name;
  for (const DeviceId server : fabric.server_ids()) {
    servers.push_back(server);
    by_name.emplace(fabric.devices[server].name, server);
  }
  if (!hosts) {
    return servers;
  }
  const std::string range = fmt::format("{} to {}", fabric.devices[servers.front()].name,
                                        fabric.devices[servers.back()].name);
  servers.clear();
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

}  // namespace

Job make_job(const Forwarding& forwarding, const std::optional<Text>& hosts, NcclSettings nccl) {
  const Fabric& fabric = forwarding.fabric;
  Job job{.forwarding = forwarding, .nccl = nccl};
  std::unordered_map<int, std::size_t> node_of_domain;
  for (const DeviceId server : find_servers(fabric, hosts)) {
    ++job.servers;
    for (const GpuId gpu : fabric.gpus_of(server)) {
      const auto node = node_of_domain.try_emplace(fabric.scale_up_domain(gpu), job.nodes.size());
      job.nodes.resize(node_of_domain.size());
      job.nodes[node.first->second].push_back(gpu);
      ++job.ranks;
    }
  }
  if (job.ranks < 2) {
    throw InfeasibleError({.where = hosts ? hosts->where : Position{},
                           .cause = "a collective needs at least 2 GPUs, and the job has 1",
                           .fix = "give it more servers"});
  }
  return job;
}

}  // namespace railfab
