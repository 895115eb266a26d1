#include "front/page/fabric_server.h"

#include "analysis/study/fault_names.h"
#include "analysis/study/prediction.h"
#include "plan/config/host_network.h"

namespace railfab {
namespace {

struct PciePlace {
  int pcie_switch = 0;
  int numa_node = 0;
};

// By the rule of `HostSpec`.
PciePlace pcie_place_of(const Servers& servers, GpuId gpu) {
  const int per_switch = servers.host.gpus_per_pcie_switch;
  const int own = static_cast<int>(index_of(gpu)) / per_switch;
  return {own, own * servers.host.numa_nodes / divide_up(servers.gpus, per_switch)};
}

/// As `nvidia-smi topo -m` names it.
std::string_view pcie_distance(PciePlace gpu, PciePlace nic) {
  if (gpu.pcie_switch == nic.pcie_switch) {
    return "PIX";
  }
  return gpu.numa_node == nic.numa_node ? "NODE" : "SYS";
}

std::string why_no_gpu_direct(const HostSpec& host, const NcclSettings& nccl, bool shares_switch) {
  if (!host.has_gpu_direct) {
    return "servers.gpu_direct is off";
  }
  if (!nccl.gpu_direct) {
    return "NCCL_NET_GDR_LEVEL switches it off";
  }
  return shares_switch ? "" : "the two meet only in the CPU, and NCCL does not use it that far";
}

Json gpu_inside_json(const Fabric& fabric, const NcclSettings& nccl, GpuId gpu) {
  const PciePlace place = pcie_place_of(fabric.servers, gpu);
  Json paths = Json::array();
  for (const NicId nic : fabric.nics_of(DeviceId{0}, kBackend)) {
    const PciePlace other = pcie_place_of(fabric.servers, fabric.gpu_of(nic));
    const std::string why_not =
        why_no_gpu_direct(fabric.servers.host, nccl, place.pcie_switch == other.pcie_switch);
    paths.push_back({{"distance", pcie_distance(place, other)},
                     {"is_own", fabric.nics_of(gpu).contains(nic)},
                     {"gpu_direct", why_not.empty()},
                     {"why_not", if_told(why_not)}});
  }
  return {{"pcie_switch", place.pcie_switch}, {"numa_node", place.numa_node}, {"paths", paths}};
}

Json nic_inside_json(const Cluster& cluster, NicId nic) {
  const Fabric& fabric = cluster.fabric;
  const PciePlace place = pcie_place_of(fabric.servers, fabric.gpu_of(nic));
  const ArcId arc = upward(fabric.nics[nic].links.first);
  return {{"name", nic_label(fabric, nic).substr(fabric.devices[DeviceId{0}].name.size() + 1)},
          {"rdma_device", if_told(host_rdma_device(cluster.spec, fabric, arc))},
          {"rail", fabric.nics[nic].rail},
          {"pcie_switch", place.pcie_switch},
          {"numa_node", place.numa_node}};
}

}  // namespace

Json server_insides_json(const PageModel& model) {
  const Cluster& cluster = model.cluster();
  const Fabric& fabric = cluster.fabric;
  const Servers& servers = fabric.servers;
  const auto in_GBps = [](BitRate rate) { return json_number(rate.bytes_per_second() / 1e9); };
  Warnings told_already;
  const NcclSettings nccl = settings_for(cluster.spec, model.options, told_already);
  Json json{{"model", if_told(servers.model)},
            {"numa_nodes", servers.host.numa_nodes},
            {"pcie_generation", servers.host.pcie_generation},
            {"pcie_GBps", in_GBps(pcie_payload_rate(servers.host.pcie_generation))},
            {"numa_GBps", in_GBps(servers.host.numa_bandwidth)},
            {"scale_up_gpus", servers.scale_up.gpus.value},
            {"scale_up_GBps", in_GBps(servers.scale_up.bandwidth)},
            {"nic_gbps", json_number(fabric.networks[kBackend].nic_speed.gbps())},
            {"other_nics", Json::array()}};
  for (const GpuId gpu : fabric.gpus_of(DeviceId{0})) {
    json["gpus"].push_back(gpu_inside_json(fabric, nccl, gpu));
  }
  for (const NicId nic : fabric.nics_of(DeviceId{0}, kBackend)) {
    json["nics"].push_back(nic_inside_json(cluster, nic));
  }
  for (const Network& network : fabric.networks) {
    if (&network != &fabric.networks[kBackend]) {
      json["other_nics"].push_back({{"network", network.name},
                                    {"count", network.nics_per_server},
                                    {"gbps", json_number(network.nic_speed.gbps())}});
    }
  }
  return json;
}

}  // namespace railfab
