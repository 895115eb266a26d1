// The solver's view: capacities and flows. It knows nothing of switches or NCCL.
#pragma once
#include <span>
#include <vector>

#include "core/ids.h"
#include "core/memory_budget.h"

namespace railfab {

enum class ResourceId : std::uint32_t {};
enum class FlowId : std::uint32_t {};

/// Stands for a flow's own top rate, where that and no resource holds it back.
constexpr ResourceId kOwnRate = kNoId<ResourceId>;

/// A flow at rate r takes r * weight of the resource. A resource may appear twice in a flow.
struct Demand {
  ResourceId resource;
  float weight;
};

struct ProblemSize {
  std::int64_t flows = 0;
  std::int64_t demands = 0;
  std::int64_t resources = 0;
};

class SharingProblem {
 public:
  IdVector<ResourceId, double> capacities;

  void reserve(std::size_t flows, std::size_t demands) {
    ends_.reserve(flows + 1);
    demands_.reserve(demands);
  }
  FlowId add_flow(std::span<const Demand> demands) {
    demands_.insert(demands_.end(), demands.begin(), demands.end());
    ends_.push_back(static_cast<std::uint32_t>(demands_.size()));
    return id_at<FlowId>(ends_.size() - 2);
  }
  IdRange<FlowId> flows() const { return {FlowId{0}, id_at<FlowId>(ends_.size() - 1)}; }
  std::span<const Demand> demands(FlowId flow) const {
    return {demands_.data() + ends_[index_of(flow)], demands_.data() + ends_[index_of(flow) + 1]};
  }

 private:
  std::vector<std::uint32_t> ends_{0};
  std::vector<Demand> demands_;
};

}  // namespace railfab
