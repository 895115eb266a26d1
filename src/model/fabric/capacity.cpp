#include "model/fabric/capacity.h"

#include "model/fabric/max_flow.h"

namespace railfab {

NetworkCapacity network_capacity(const Fabric& fabric, NetworkId network,
                                 const Conditions& conditions) {
  // Servers do not forward, so each half is one vertex, numbered after the devices.
  const std::uint32_t first_half = index_of(fabric.devices.next_id());
  const std::uint32_t second_half = first_half + 1;
  MaxFlow graph(second_half + 1);
  NetworkCapacity capacity;
  for (const LinkId id : fabric.networks[network].links) {
    const Link& link = fabric.links[id];
    const BitRate rate = conditions.rate(fabric, id);
    std::uint32_t lower = index_of(link.a.device);
    if (fabric.server_ids().contains(link.a.device)) {
      capacity.injection += rate;
      lower =
          fabric.devices[link.a.device].slot < fabric.servers.count / 2 ? first_half : second_half;
    } else if (fabric.is_host(link.a.device)) {
      continue;
    }
    graph.add_edge(lower, index_of(link.b.device), rate.bits_per_second);
  }
  capacity.bisection = {graph.solve(first_half, second_half)};
  return capacity;
}

}  // namespace railfab
