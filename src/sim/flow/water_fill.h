#pragma once
#include <span>
#include <vector>

#include "sim/flow/indexed_heap.h"
#include "sim/flow/sharing_problem.h"

namespace railfab {

/// Max-min fair rates from nothing, for a set of flows that only shrinks. Where a change reaches
/// most flows, this is several times quicker than MaxMinSolver. A flow goes by its place in the
/// set.
class WaterFill {
 public:
  WaterFill(const SharingProblem& problem, std::span<const FlowId> flows);

  static Bytes memory_for(ProblemSize size) {
    return total_of({room_for<std::uint32_t, std::uint32_t, std::uint16_t>(size.flows),
                     room_for<Demand, std::uint32_t>(size.demands),
                     room_to_grow<Resource, double>(size.resources),
                     room_for<Resource>(size.resources),
                     IndexedHeap<ResourceId>::memory_for(size.resources)});
  }

  /// In the next solve only, it still takes `parting_rate`.
  void remove(std::uint32_t place, double parting_rate);
  /// Sets the rate of each flow that is left.
  void solve(std::span<double> rates);

 private:
  struct Resource {
    double spare = 0;
    double weight = 0;
    std::uint32_t flows = 0;
    std::uint32_t first_user = 0;
    std::uint32_t end_user = 0;

    void take(double rate, float share) {
      spare -= rate * share;
      weight -= share;
      --flows;
    }
  };

  void settle_users(const Resource& resource, double level, std::span<double> rates);

  SharingProblem own_;
  /// Before a solve, and during one.
  IdVector<ResourceId, Resource> at_rest_;
  IdVector<ResourceId, Resource> filling_;
  std::vector<std::uint8_t> is_left_;
  std::vector<std::uint8_t> is_rising_;
  std::vector<std::uint32_t> users_;
  std::vector<std::uint32_t> rising_users_;
  IndexedHeap<ResourceId> queue_{0};
};

}  // namespace railfab
