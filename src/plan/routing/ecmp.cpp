#include "plan/routing/ecmp.h"

#include "core/random.h"

namespace railfab {

FiveTuple roce_tuple(Ipv4 source, Ipv4 destination, std::uint32_t queue_pair,
                     std::uint64_t launch) {
  constexpr std::uint16_t kRoceV2Port = 4791;
  constexpr std::uint8_t kUdp = 17;
  const auto port = 0xC000 | draw(launch, source, destination, queue_pair) >> 50;
  return {source, destination, static_cast<std::uint16_t>(port), kRoceV2Port, kUdp};
}

void hash_path(const Forwarding& forwarding, DeviceId from_leaf, DeviceId to_leaf,
               const FiveTuple& tuple, Path& path) {
  const BundleGraph& graph = forwarding.graph;
  const std::uint64_t digest =
      draw(std::uint64_t{index_of(tuple.source)} << 32 | index_of(tuple.destination),
           std::uint64_t{tuple.source_port} << 24 | tuple.destination_port << 8 | tuple.protocol);
  path.clear();
  DeviceId at = from_leaf;
  for (const DeviceId target :
       {forwarding.waypoint(from_leaf, to_leaf, digest).value_or(to_leaf), to_leaf}) {
    for (Route route = forwarding.route(at, target); at != target;
         at = forwarding.fabric.head(path.back()).device) {
      auto bundles = route.next_bundles(graph.class_of(at));
      auto choice =
          static_cast<int>(below(mix(digest ^ forwarding.hash_seed(at)), graph.width(bundles)));
      for (; choice >= graph.bundles[bundles.front()].width; bundles = bundles.subspan(1)) {
        choice -= graph.bundles[bundles.front()].width;
      }
      path.push_back(graph.arcs(at, bundles.front())[choice]);
    }
  }
}

}  // namespace railfab
