#include "sim/flow/max_min.h"

#include <cmath>
#include <limits>

namespace railfab {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kFullTolerance = 1e-12;
constexpr double kSameRate = 1 + 1e-10;

}  // namespace

double MaxMinSolver::ResourceState::fill_level() const {
  return rising > 0 ? spare / rising_weight : kNever;
}

MaxMinSolver::MaxMinSolver(const SharingProblem& problem)
    : problem_(problem),
      flows_(problem.flows().size()),
      resources_(problem.capacities.size()),
      queue_(problem.capacities.size()) {
  for (const FlowId flow : problem.flows()) {
    for (const Demand& demand : problem.demands(flow)) {
      ++resources_[demand.resource].end_user;
    }
  }
  std::uint32_t users = 0;
  for (const ResourceId id : resources_.ids()) {
    ResourceState& resource = resources_[id];
    resource.spare = problem.capacities[id];
    resource.tolerance = resource.spare * kFullTolerance;
    resource.first_user = users;
    users += std::exchange(resource.end_user, users);
  }
  users_.resize(users);
}

void MaxMinSolver::mark(ResourceId id) {
  if (!std::exchange(resources_[id].marked, true)) {
    marked_.push_back(id);
  }
}

void MaxMinSolver::start(FlowId flow) {
  flows_[flow].settled_in = kRising;
  for (const auto [id, weight] : problem_.demands(flow)) {
    ResourceState& resource = resources_[id];
    users_[resource.end_user++] = flow;
    resource.rising_weight += weight;
    ++resource.rising;
    mark(id);
  }
}

void MaxMinSolver::stop(FlowId flow) {
  FlowState& state = flows_[flow];
  state.settled_in = kStopped;
  --resources_[state.owner].owned;
  for (const auto [id, weight] : problem_.demands(flow)) {
    resources_[id].spare += weight * state.rate;
    mark(id);
  }
}

void MaxMinSolver::release(FlowId flow) {
  FlowState& state = flows_[flow];
  state.settled_in = kRising;
  --resources_[state.owner].owned;
  for (const auto [id, weight] : problem_.demands(flow)) {
    ResourceState& resource = resources_[id];
    resource.spare += weight * state.rate;
    resource.rising_weight += weight;
    ++resource.rising;
    mark(id);
  }
}

double MaxMinSolver::next_visit(const ResourceState& resource) const {
  if (resource.filled_in == sweep_) {
    return resource.rising > 0 ? resource.level : kNever;
  }
  return std::min(resource.fill_level(), resource.owned > 0 ? resource.level : kNever);
}

void MaxMinSolver::queue_marked() {
  for (const ResourceId id : marked_) {
    resources_[id].marked = false;
    if (const double level = next_visit(resources_[id]); level != kNever) {
      queue_.set(id, level);
    }
  }
  marked_.clear();
}

std::span<const FlowId> MaxMinSolver::solve() {
  ++sweep_;
  settled_.clear();
  for (queue_marked(); !queue_.empty(); queue_marked()) {
    // Settling a flow only delays its other resources, so their keys are renewed here, lazily.
    const ResourceId id = queue_.top();
    const double level = next_visit(resources_[id]);
    if (level > queue_.top_key() && level != kNever) {
      queue_.set(id, level);
      continue;
    }
    queue_.pop();
    if (level != kNever) {
      visit(id);
    }
  }
  return settled_;
}

template <class Visit>
void MaxMinSolver::for_each_user(ResourceState& resource, Visit on_user) {
  for (std::uint32_t i = resource.first_user; i < resource.end_user;) {
    const FlowId flow = users_[i];
    if (flows_[flow].settled_in == kStopped) {
      users_[i] = users_[--resource.end_user];
    } else {
      on_user(flow, flows_[flow]);
      ++i;
    }
  }
}

void MaxMinSolver::visit(ResourceId id) {
  ResourceState& resource = resources_[id];
  const bool is_as_it_was =
      resource.owned > 0 &&
      std::abs(resource.spare - resource.level * resource.rising_weight) <= resource.tolerance;
  if (resource.filled_in == sweep_ || is_as_it_was) {
    settle_rising_flows(id, resource.level);
  } else if (resource.owned > 0) {
    for_each_user(resource, [&](FlowId flow, const FlowState& state) {
      if (state.owner == id && state.settled_in != kRising) {
        release(flow);
      }
    });
  } else if (!release_faster_flows(resource)) {
    settle_rising_flows(id, resource.fill_level());
  }
}

// Fastest first, and only while they outrun the level at which the resource would then fill.
bool MaxMinSolver::release_faster_flows(ResourceState& resource) {
  faster_.clear();
  const double limit = resource.fill_level() * kSameRate;
  for_each_user(resource, [&](FlowId flow, const FlowState& state) {
    if (state.settled_in < sweep_ && state.rate > limit) {
      faster_.push_back(flow);
    }
  });
  std::ranges::sort(faster_, std::greater{},
                    [&](FlowId flow) { return std::pair{rate(flow), flow}; });
  for (const FlowId flow : faster_) {
    if (flows_[flow].settled_in != kRising && rate(flow) > resource.fill_level() * kSameRate) {
      release(flow);
    }
  }
  return !faster_.empty();
}

void MaxMinSolver::settle_rising_flows(ResourceId id, double level) {
  ResourceState& owner = resources_[id];
  owner.level = level;
  owner.filled_in = sweep_;
  if (owner.rising == 0) {
    return;
  }
  for_each_user(owner, [&](FlowId flow, FlowState& state) {
    if (state.settled_in != kRising) {
      return;
    }
    state = {level, id, sweep_};
    ++owner.owned;
    settled_.push_back(flow);
    for (const auto [other, weight] : problem_.demands(flow)) {
      ResourceState& resource = resources_[other];
      resource.spare -= weight * level;
      resource.rising_weight = --resource.rising == 0 ? 0 : resource.rising_weight - weight;
    }
  });
}

}  // namespace railfab
