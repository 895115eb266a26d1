// Links that share a socket, directly or through others, cannot be cabled apart.
#pragma once
#include <optional>

#include "model/physical/plant.h"

namespace railfab {

enum class HarnessId : std::uint32_t {};

/// A cage, or one connector of a cage.
struct Socket {
  std::uint32_t index = 0;
  /// The links that it has room for.
  int capacity = 1;
};

/// A harness that one cable can serve: a trunk at one end, and legs at the other.
struct Star {
  /// One that leaves by the trunk.
  ArcId trunk{};
  int legs = 1;
};

struct Harnesses {
  /// kNoId for an internal link.
  IdVector<LinkId, HarnessId> of_link;
  Groups<HarnessId, LinkId> links;
  IdVector<HarnessId, std::optional<Star>> stars;
};

/// `sockets` holds the one at each arc's tail.
Harnesses find_harnesses(const Fabric& fabric, const IdVector<ArcId, Socket>& sockets,
                         std::size_t socket_count);

}  // namespace railfab
