// Weighted max-min fair rates, kept up to date as flows come and go.
//
// This is water-filling that visits only what a change can reach. Every settled flow is owned by
// its bottleneck, a full resource on which no flow is faster. A change marks the resources that it
// touches, and a sweep then raises a level from zero, visiting marked resources in the order in
// which they fill. A resource that is no longer exactly full releases the flows that it owns, to
// rise with the level; one that fills below a flow's rate takes that flow over. Each release marks
// more resources. The sweep stops spreading wherever a resource ends up as it was, and it never
// visits flows that are slower than those that changed.
#pragma once
#include <span>
#include <vector>

#include "sim/flow/indexed_heap.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

class MaxMinSolver {
 public:
  /// No flow is running yet.
  explicit MaxMinSolver(const SharingProblem& problem);

  static Bytes memory_for(ProblemSize size) {
    return total_of({room_for<FlowState>(size.flows), room_to_grow<FlowId>(size.flows),
                     room_for<FlowId>(size.demands), room_for<ResourceState>(size.resources),
                     room_to_grow<ResourceId>(size.resources),
                     IndexedHeap<ResourceId>::memory_for(size.resources)});
  }

  /// Each flow starts at most once, and has at least one demand.
  void start(FlowId flow);
  /// Only after a solve since its start.
  void stop(FlowId flow);
  /// Returns the flows whose rate it set anew.
  std::span<const FlowId> solve();

  double rate(FlowId flow) const { return flows_[flow].rate; }

 private:
  static constexpr std::uint32_t kRising = UINT32_MAX;
  static constexpr std::uint32_t kStopped = UINT32_MAX - 1;

  struct FlowState {
    double rate = 0;
    ResourceId owner{};
    /// The sweep that last settled it, or one of the two states above.
    std::uint32_t settled_in = kStopped;
  };

  struct ResourceState {
    /// Capacity, less what the settled flows take.
    double spare = 0;
    double rising_weight = 0;
    /// The rate of the flows that it owns.
    double level = 0;
    /// Rounding error that still counts as exactly full.
    double tolerance = 0;
    std::uint32_t rising = 0;
    std::uint32_t owned = 0;
    std::uint32_t filled_in = 0;
    /// Its part of `users_`. Stopped flows leave it at the next scan.
    std::uint32_t first_user = 0;
    std::uint32_t end_user = 0;
    bool marked = false;

    /// The level at which it is full, if the settled flows stay as they are.
    double fill_level() const;
  };

  void mark(ResourceId id);
  double next_visit(const ResourceState& resource) const;
  void queue_marked();
  void visit(ResourceId id);
  template <class Visit>
  void for_each_user(ResourceState& resource, Visit on_user);
  bool release_faster_flows(ResourceState& resource);
  void release(FlowId flow);
  void settle_rising_flows(ResourceId id, double level);

  const SharingProblem& problem_;
  IdVector<FlowId, FlowState> flows_;
  IdVector<ResourceId, ResourceState> resources_;
  std::vector<FlowId> users_;
  std::vector<ResourceId> marked_;
  IndexedHeap<ResourceId> queue_;
  std::vector<FlowId> faster_;
  std::vector<FlowId> settled_;
  std::uint32_t sweep_ = 0;
};

}  // namespace railfab
