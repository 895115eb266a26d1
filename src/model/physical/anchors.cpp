#include "model/physical/anchors.h"

#include <algorithm>
#include <climits>

namespace railfab {
namespace {

struct ServerSpan {
  int first = INT_MAX;
  int last = -1;

  bool empty() const { return last < first; }
  /// The middle of one of `parts` equal parts.
  DeviceId middle(std::int64_t part, std::int64_t parts) const {
    return id_at<DeviceId>(first + (last - first + 1) * (2 * part + 1) / (2 * parts));
  }
};

IdVector<DeviceId, ServerSpan> servers_below(const Fabric& fabric) {
  IdVector<DeviceId, ServerSpan> spans(fabric.devices.size());
  for (const DeviceId server : fabric.server_ids()) {
    spans[server] = {fabric.devices[server].slot, fabric.devices[server].slot};
  }
  // A network's switches are in order of tier.
  for (const Network& network : fabric.networks) {
    for (const DeviceId id : network.switches) {
      for (const ArcId arc : fabric.arcs_from(id)) {
        if (fabric.rises(reversed(arc))) {
          const ServerSpan lower = spans[fabric.head(arc).device];
          spans[id] = {std::min(spans[id].first, lower.first),
                       std::max(spans[id].last, lower.last)};
        }
      }
    }
  }
  return spans;
}

}  // namespace

std::vector<Anchored> find_anchors(const Fabric& fabric, SwitchPlacement placement) {
  const auto spans = servers_below(fabric);
  const auto last_server = id_at<DeviceId>(fabric.servers.count - 1);
  const auto is_top_of_rack = [&](DeviceId id) {
    return placement == SwitchPlacement::top_of_rack && fabric.devices[id].tier == 1 &&
           !spans[id].empty();
  };
  std::vector<Anchored> anchors;
  for (const Network& network : fabric.networks) {
    // The leaves of one stripe, known by its first server, spread over its racks.
    std::vector<int> leaves(fabric.servers.count);
    std::vector<int> placed(fabric.servers.count);
    for (const DeviceId id : network.switches) {
      if (is_top_of_rack(id)) {
        ++leaves[spans[id].first];
      }
    }
    for (const DeviceId id : network.switches) {
      const ServerSpan span = spans[id];
      if (fabric.chassis(id) != id) {
        continue;
      }
      if (is_top_of_rack(id)) {
        anchors.push_back({span.middle(placed[span.first]++, leaves[span.first]), id, true});
      } else {
        anchors.push_back({span.empty() ? last_server : span.middle(0, 1), id});
      }
    }
    for (const DeviceId id : network.nodes) {
      anchors.push_back({last_server, id});
    }
  }
  std::ranges::stable_sort(anchors, {}, &Anchored::server);
  return anchors;
}

}  // namespace railfab
