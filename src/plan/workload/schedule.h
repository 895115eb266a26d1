// What a workload asks of the hardware, as streams that are produced on demand.
//
// A stream is a set of transfers that advance in step: one flow, or a whole pipelined ring in its
// steady state. For each of the stream's bytes, a transfer moves `load` bytes. A queue pair has a
// load of 1, so that fairness between streams is fairness between queue pairs.
#pragma once
#include <functional>
#include <vector>

#include "core/progress.h"
#include "plan/routing/forwarding.h"

namespace railfab {

/// One queue pair's traffic between two NIC ports.
struct Connection {
  LinkId from{};
  LinkId to{};
  /// Tells connections between the same ports apart.
  std::uint32_t queue_pair = 0;
  double load = 1;
};

struct ScaleUpCopy {
  GpuId from{};
  GpuId to{};
  double load = 1;
};

struct Stream {
  Seconds start{};
  double bytes = 0;
  std::vector<Connection> connections;
  std::vector<ScaleUpCopy> copies;
};

struct Schedule {
  std::size_t streams = 0;
  /// At most this many connections in all, to judge the work before it starts.
  std::int64_t connections = 0;
  /// Fills an empty stream. Any thread may call it.
  std::function<void(std::size_t index, Stream& stream)> fill;

  template <class Visit>
  void for_each(Progress& progress, Visit visit) const {
    Stream stream;
    for (std::size_t index = 0; index < streams; ++index) {
      if (index % 4096 == 0) {
        progress.check();
      }
      stream.connections.clear();
      stream.copies.clear();
      fill(index, stream);
      visit(stream);
    }
  }
};

/// Adds one queue pair between two NICs, in equal parts over their planes.
void connect(const Forwarding& forwarding, NicId from, NicId to, std::uint32_t queue_pair,
             Stream& stream);

}  // namespace railfab
