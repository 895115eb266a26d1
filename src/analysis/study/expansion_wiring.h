// One network's old and new links as a single graph. Any moment of the work is a set of its wires.
#pragma once
#include <array>

#include "analysis/study/expansion_match.h"

namespace railfab {

/// A device of either fabric. Those of the new one keep their numbers.
enum class BoxId : std::uint32_t {};
enum class WireId : std::uint32_t {};
enum class RunningNicId : std::uint32_t {};

struct Box {
  std::string name;
  int tier = 0;
  std::string role;
};

struct WireEnd {
  BoxId box{};
  /// `device:port`
  std::string label;
};

struct Wire {
  /// The lower first.
  std::array<WireEnd, 2> ends;
  BitRate speed;
  bool is_old = false;
  bool is_new = false;
  /// Between a GPU and its own router: nobody cables it.
  bool is_internal = false;
  RunningNicId nic = kNoId<RunningNicId>;
  /// For a wire that is only new: the old ones that hold its ports.
  std::vector<WireId> blockers;
  /// For a wire that is only old: at each end, the new one that takes that very port.
  std::array<WireId, 2> successors{kNoId<WireId>, kNoId<WireId>};
};

/// A NIC that is in both clusters.
struct RunningNic {
  BoxId host{};
  /// NICs with the same number must reach each other.
  int reach_group = 0;
  std::vector<WireId> wires;
};

struct Wiring {
  IdVector<BoxId, Box> boxes;
  IdVector<WireId, Wire> wires;
  IdVector<RunningNicId, RunningNic> nics;
  /// Those with a running NIC, in rank order.
  std::vector<BoxId> hosts;
  /// Whether routes may only go up and then down.
  bool routes_up_down = false;
};

using LiveWires = IdVector<WireId, bool>;

/// Either fabric may lack the network.
Wiring merge_wiring(const Fabric& before, const Fabric& after, const DeviceMatch& match,
                    std::string_view network);

LiveWires wires_where(const Wiring& wiring, bool Wire::* property);

/// Whether a wire's end leads to a switch of the same or a higher tier.
inline bool leads_outward(const Wiring& wiring, const Wire& wire, int end) {
  const int tier = wiring.boxes[wire.ends[end].box].tier;
  return tier > 0 && wiring.boxes[wire.ends[1 - end].box].tier >= tier;
}

/// For each switch, the bandwidth of its live links that lead outward.
IdVector<BoxId, BitRate> outward_bandwidth(const Wiring& wiring, const LiveWires& live);

/// The less of that in the old cluster and in the new.
IdVector<BoxId, BitRate> due_bandwidth(const Wiring& wiring);

}  // namespace railfab
