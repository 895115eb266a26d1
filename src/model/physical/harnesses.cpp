#include "model/physical/harnesses.h"

#include <algorithm>
#include <numeric>

namespace railfab {
namespace {

class JoinedSockets {
 public:
  explicit JoinedSockets(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t root(std::uint32_t socket) {
    while (parents_[socket] != socket) {
      parents_[socket] = parents_[parents_[socket]];
      socket = parents_[socket];
    }
    return socket;
  }
  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    if (a != b) {
      const auto [smaller, larger] = sizes_[a] < sizes_[b] ? std::pair{a, b} : std::pair{b, a};
      parents_[smaller] = larger;
      sizes_[larger] += sizes_[smaller];
    }
  }
  int size(std::uint32_t socket) { return sizes_[root(socket)]; }

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<int> sizes_;
};

std::optional<Star> star_from(ArcId trunk, std::span<const LinkId> links, int far_sockets,
                              const IdVector<ArcId, Socket>& sockets) {
  const Socket hub = sockets[trunk];
  int far_capacity = 1;
  for (const LinkId link : links) {
    const ArcId out = sockets[upward(link)].index == hub.index ? upward(link) : downward(link);
    if (sockets[out].index != hub.index) {
      return std::nullopt;
    }
    far_capacity = std::max(far_capacity, sockets[reversed(out)].capacity);
  }
  const int legs = hub.capacity / far_capacity;
  return legs >= std::max(far_sockets, 1) ? std::optional(Star{trunk, legs}) : std::nullopt;
}

}  // namespace

Harnesses find_harnesses(const Fabric& fabric, const IdVector<ArcId, Socket>& sockets,
                         std::size_t socket_count) {
  JoinedSockets joined(socket_count);
  for (const LinkId link : fabric.links.ids()) {
    if (!fabric.is_internal(link)) {
      joined.join(sockets[upward(link)].index, sockets[downward(link)].index);
    }
  }
  Harnesses harnesses{IdVector<LinkId, HarnessId>(fabric.links.size(), kNoId<HarnessId>)};
  std::vector<HarnessId> of_root(socket_count, kNoId<HarnessId>);
  for (const LinkId link : fabric.links.ids()) {
    if (!fabric.is_internal(link)) {
      HarnessId& harness = of_root[joined.root(sockets[upward(link)].index)];
      harness = harness == kNoId<HarnessId> ? harnesses.stars.add({}) : harness;
      harnesses.of_link[link] = harness;
    }
  }
  harnesses.links = invert(harnesses.of_link, harnesses.stars.size());
  for (const HarnessId harness : harnesses.stars.ids()) {
    const auto links = harnesses.links[harness];
    const int far_sockets = joined.size(sockets[upward(links[0])].index) - 1;
    auto& star = harnesses.stars[harness];
    star = star_from(downward(links[0]), links, far_sockets, sockets);
    star = star ? star : star_from(upward(links[0]), links, far_sockets, sockets);
  }
  return harnesses;
}

}  // namespace railfab
