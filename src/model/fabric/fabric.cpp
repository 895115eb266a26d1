#include "model/fabric/fabric.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace railfab {

void Fabric::index_links() {
  first_arc_.assign(devices.size() + 1, 0);
  for (const Link& link : links) {
    ++first_arc_[index_of(link.a.device) + 1];
    ++first_arc_[index_of(link.b.device) + 1];
  }
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());

  arcs_.resize(2 * links.size());
  std::vector<std::uint32_t> next = first_arc_;
  for (const LinkId link : links.ids()) {
    arcs_[next[index_of(links[link].a.device)]++] = upward(link);
    arcs_[next[index_of(links[link].b.device)]++] = downward(link);
  }
  const auto port_order = [&](ArcId arc) { return std::pair{tail(arc).port, tail(arc).leg}; };
  for (const DeviceId device : devices.ids()) {
    const std::span own(arcs_.begin() + first_arc_[index_of(device)], arcs_from(device).size());
    // A host's links are in order already, network by network.
    if (!is_host(device) && !std::ranges::is_sorted(own, {}, port_order)) {
      std::ranges::sort(own, {}, port_order);
    }
  }
}

IdRange<GpuId> Fabric::gpus_of(DeviceId server) const {
  const auto first = index_of(server) * servers.gpus;
  return {GpuId{first}, GpuId{first + servers.gpus}};
}

IdRange<NicId> Fabric::nics_of(DeviceId server, NetworkId network) const {
  const std::size_t count = networks[network].nics_per_server;
  const auto& all = networks[network].nics;
  return {all[index_of(server) * count], all[(index_of(server) + 1) * count]};
}

IdRange<NicId> Fabric::nics_of(GpuId gpu) const {
  const auto all = nics_of(server_of(gpu), kBackend);
  const std::size_t index = index_of(gpu) % servers.gpus;
  const std::size_t first = index * all.size() / servers.gpus;
  return {all[first], all[std::max(first + 1, (index + 1) * all.size() / servers.gpus)]};
}

const std::string& Fabric::role(DeviceId device) const {
  static const std::string server = "server";
  const Device& own = devices[device];
  return own.tier == 0 ? server : networks[own.network].tiers[own.tier - 1].role;
}

}  // namespace railfab
