// Time series of queues and rates. Nobody knows how long a run will be, so whenever there are too
// many samples every other one goes, and they come half as often.
#pragma once
#include "sim/packet/node_pool.h"

namespace railfab {

class SeriesRecorder {
 public:
  SeriesRecorder(const PacketWorld& world, const NodePool& nodes);

  /// Of the series, and of a list of them.
  static Bytes memory_for(std::size_t ports, std::size_t packets_of_nic);

  /// Call it between steps. It samples only now and then.
  void look(Tick now) {
    if (now >= next_sample_) {
      sample(now);
    }
  }
  void finish(Tick now, PacketReport& report);

 private:
  void sample(Tick now);
  void thin_out();

  const PacketWorld& world_;
  const NodePool& nodes_;
  Tick period_;
  Tick next_sample_;
  std::vector<Duration> times_;
  /// Those that have sent or queued anything.
  std::map<ArcId, PortSeries> ports_;
  std::vector<TransferSeries> transfers_;
};

}  // namespace railfab
