#include "plan/workload/schedule.h"

namespace railfab {

void connect(const Forwarding& forwarding, NicId from, NicId to, std::uint32_t queue_pair,
             Stream& stream) {
  const auto sending = forwarding.fabric.nics[from].links;
  const auto receiving = forwarding.fabric.nics[to].links;
  for (std::size_t plane = 0; plane < sending.size(); ++plane) {
    stream.connections.push_back(
        {sending[plane], receiving[plane], queue_pair, 1.0 / static_cast<double>(sending.size())});
  }
}

}  // namespace railfab
