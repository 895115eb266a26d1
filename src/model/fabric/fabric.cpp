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

IdRange<NicId> Fabric::nics_of(DeviceId host, NetworkId network) const {
  const std::size_t count = networks[network].nics_per_server;
  const auto& all = networks[network].nics;
  if (server_ids().contains(host)) {
    return {all[index_of(host) * count], all[(index_of(host) + 1) * count]};
  }
  const auto own = std::ranges::equal_range(
      nics.begin() + index_of(all.first), nics.begin() + index_of(all.last), host, {}, &Nic::host);
  return {id_at<NicId>(own.begin() - nics.begin()), id_at<NicId>(own.end() - nics.begin())};
}

IdRange<NicId> Fabric::nics_of(GpuId gpu) const {
  const auto all = nics_of(server_of(gpu), kBackend);
  const std::size_t index = index_of(gpu) % servers.gpus;
  const std::size_t first = index * all.size() / servers.gpus;
  return {all[first], all[std::max(first + 1, (index + 1) * all.size() / servers.gpus)]};
}

GpuId Fabric::gpu_of(NicId nic) const {
  const auto gpus = gpus_of(nics[nic].host);
  std::size_t index = 0;
  while (!nics_of(gpus[index]).contains(nic)) {
    ++index;
  }
  return gpus[index];
}

Duration Fabric::distance_delay(NetworkId network, DeviceId from, DeviceId to) const {
  if (devices[from].zone == devices[to].zone) {
    return {};
  }
  // Up to the tier that joins them and down again. Sites are joined by the top tier.
  const auto& tiers = networks[network].tiers;
  const bool stays_below_top =
      devices[from].site != kNoLabel && devices[from].site == devices[to].site;
  Duration delay{};
  for (std::size_t i = 0; i + (stays_below_top ? 1 : 0) < tiers.size(); ++i) {
    delay += 2 * propagation_delay(tiers[i].reach);
  }
  return delay;
}

}  // namespace railfab
