#pragma once
#include <algorithm>
#include <limits>
#include <vector>

#include "sim/flow/event_loop.h"
#include "support/dice.h"

namespace railfab {

/// Half of the problems have round numbers, which make ties.
inline SharingProblem random_problem(Dice& dice) {
  const bool round = dice.one_in(2);
  SharingProblem problem;
  const int resources = dice.between(1, 14);
  for (int i = 0; i < resources; ++i) {
    problem.capacities.add(round ? dice.pick({10.0, 20.0}) : dice.real(1, 100));
  }
  for (int flows = dice.between(1, 50); flows > 0; --flows) {
    std::vector<Demand> demands;
    for (int hops = dice.between(1, 5); hops > 0; --hops) {
      demands.push_back({id_at<ResourceId>(dice.between(0, resources - 1)),
                         round ? 1.0F : static_cast<float>(dice.real(0.05, 3))});
    }
    problem.add_flow(demands);
  }
  return problem;
}

/// Textbook water-filling, from nothing.
inline IdVector<FlowId, double> fill_slowly(const SharingProblem& problem,
                                            std::vector<FlowId> rising) {
  IdVector<FlowId, double> rates(problem.flows().size());
  auto spare = problem.capacities;
  while (!rising.empty()) {
    IdVector<ResourceId, double> weight(spare.size());
    for (const FlowId flow : rising) {
      for (const Demand& demand : problem.demands(flow)) {
        weight[demand.resource] += demand.weight;
      }
    }
    double step = std::numeric_limits<double>::infinity();
    ResourceId full{};
    for (const ResourceId id : spare.ids()) {
      if (weight[id] > 0 && spare[id] / weight[id] < step) {
        step = spare[id] / weight[id];
        full = id;
      }
    }
    for (const ResourceId id : spare.ids()) {
      spare[id] -= step * weight[id];
    }
    std::erase_if(rising, [&](FlowId flow) {
      rates[flow] += step;
      return std::ranges::count(problem.demands(flow), full, &Demand::resource) > 0;
    });
  }
  return rates;
}

}  // namespace railfab
