#include "sim/flow/water_fill.h"

namespace railfab {

WaterFill::WaterFill(const SharingProblem& problem, std::span<const FlowId> flows)
    : is_left_(flows.size(), 1), rising_users_(flows.size() + 1) {
  IdVector<ResourceId, ResourceId> renumbered(problem.capacities.size(), kNoId<ResourceId>);
  std::size_t demands_in_all = 0;
  for (const FlowId flow : flows) {
    demands_in_all += problem.demands(flow).size();
  }
  own_.reserve(flows.size(), demands_in_all);
  std::vector<Demand> demands;
  for (const FlowId flow : flows) {
    demands.clear();
    for (const auto [resource, weight] : problem.demands(flow)) {
      ResourceId& id = renumbered[resource];
      if (id == kNoId<ResourceId>) {
        id = own_.capacities.add(problem.capacities[resource]);
        at_rest_.add({problem.capacities[resource]});
      }
      demands.push_back({id, weight});
      at_rest_[id].weight += weight;
      ++at_rest_[id].flows;
    }
    own_.add_flow(demands);
  }
  std::uint32_t users = 0;
  for (Resource& resource : at_rest_) {
    resource.first_user = resource.end_user = users;
    users += resource.flows;
  }
  users_.resize(users);
  for (const FlowId flow : own_.flows()) {
    for (const Demand& demand : own_.demands(flow)) {
      users_[at_rest_[demand.resource].end_user++] = index_of(flow);
    }
  }
  queue_ = IndexedHeap<ResourceId>(at_rest_.size());
}

void WaterFill::remove(std::uint32_t place, double parting_rate) {
  is_left_[place] = 0;
  for (const auto [id, weight] : own_.demands(FlowId{place})) {
    at_rest_[id].take(parting_rate, weight);
  }
}

void WaterFill::solve(std::span<double> rates) {
  filling_ = at_rest_;
  is_rising_ = is_left_;
  for (const ResourceId id : at_rest_.ids()) {
    at_rest_[id].spare = own_.capacities[id];
    if (filling_[id].flows > 0) {
      queue_.set(id, filling_[id].spare / filling_[id].weight);
    }
  }
  while (!queue_.empty()) {
    const Resource& resource = filling_[queue_.top()];
    if (resource.flows == 0) {
      queue_.pop();
    } else if (const double level = resource.spare / resource.weight; level > queue_.top_key()) {
      // Settling a flow only delays its other resources, so their keys are renewed here, lazily.
      queue_.set(queue_.top(), level);
    } else {
      settle_users(resource, queue_.top_key(), rates);
    }
  }
}

void WaterFill::settle_users(const Resource& resource, double level, std::span<double> rates) {
  // Without a branch, which could not be predicted.
  std::size_t count = 0;
  for (std::uint32_t i = resource.first_user; i < resource.end_user; ++i) {
    rising_users_[count] = users_[i];
    count += std::exchange(is_rising_[users_[i]], 0);
  }
  for (const std::uint32_t place : std::span(rising_users_).first(count)) {
    rates[place] = level;
    for (const auto [id, weight] : own_.demands(FlowId{place})) {
      filling_[id].take(level, weight);
    }
  }
}

}  // namespace railfab
