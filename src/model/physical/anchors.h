#pragma once
#include "model/fabric/fabric.h"

namespace railfab {

/// A switch or node, and the server that it should stand near.
struct Anchored {
  DeviceId server{};
  DeviceId device{};
  /// Whether it belongs in that server's own rack.
  bool is_top_of_rack = false;
};

/// Every chassis but the servers, in the order of their servers. A switch goes to the middle of
/// the servers below it, and whatever has none goes to the last server.
std::vector<Anchored> find_anchors(const Fabric& fabric, SwitchPlacement placement);

}  // namespace railfab
