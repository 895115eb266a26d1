#pragma once
#include <limits>
#include <queue>
#include <span>

#include "core/units.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

struct FlowTask {
  Seconds start{};
  double bytes = 0;
  /// It begins this long after `start` and after the flows that it waits for have finished.
  Seconds delay{};
  /// It finishes this long after its last byte has left.
  Seconds latency{};
};

/// When each flow begins and finishes, and which is the next to begin.
class Timetable {
 public:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  /// `waits` counts the entries of all `after` lists.
  static Bytes memory_for(std::int64_t flows, std::int64_t waits) {
    return total_of({room_for<Entry, Begin>(flows), room_to_grow<Follower>(waits)});
  }
  void reserve(std::size_t flows) {
    entries_.reserve(flows);
    independent_.reserve(flows);
  }

  /// `after` lists earlier flows.
  void add(const FlowTask& task, std::span<const std::uint32_t> after = {});
  /// Call it once, after the last flow is added.
  void open();

  /// In seconds. Flows that still wait for others do not count.
  double next_begin() const;
  FlowId take_next();
  /// Its last byte has left, at this many seconds.
  void end(FlowId flow, double time);

  double bytes(FlowId flow) const { return entries_[flow].bytes; }
  Seconds begin(FlowId flow) const { return Seconds{entries_[flow].begin}; }
  Seconds finish(FlowId flow) const { return Seconds{entries_[flow].finish}; }

 private:
  struct Entry {
    double bytes = 0;
    double begin = 0;
    double delay = 0;
    /// Until it ends, only the latency.
    double finish = 0;
    std::uint32_t waits_for = 0;
    std::uint32_t first_follower = kNone;
  };
  /// A node in a list of the flows that wait for one.
  struct Follower {
    FlowId flow;
    std::uint32_t next;
  };
  using Begin = std::pair<double, FlowId>;
  static constexpr std::uint32_t kNone = UINT32_MAX;

  bool is_next_independent() const;

  IdVector<FlowId, Entry> entries_;
  std::vector<Follower> followers_;
  /// The flows that wait for no other, latest first.
  std::vector<Begin> independent_;
  std::priority_queue<Begin, std::vector<Begin>, std::greater<>> freed_;
};

}  // namespace railfab
