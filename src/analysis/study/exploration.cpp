#include "analysis/study/exploration.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>

#include "analysis/study/candidate_blast.h"
#include "analysis/study/candidate_bound.h"
#include "analysis/study/pareto.h"
#include "core/parallel.h"
#include "model/physical/plant.h"
#include "model/spec/spec_reader.h"

namespace railfab {
namespace {

constexpr int kMostSimulatedDesigns = 6;
/// Over all simulated designs: three all-to-alls on 16,384 GPUs.
constexpr std::int64_t kMostSimulatedConnections = 3 << 25;
/// Each thread holds a whole fabric, so large searches get fewer threads.
constexpr int kMostGpusInMemory = 1 << 19;

Spec spec_of_candidate(const Search& search, const Candidate& candidate) {
  // Upper tiers are cabled in full, so large switches in many tiers can dwarf a small cluster.
  constexpr std::int64_t kMostLinksPerGpu = 64;
  constexpr std::int64_t kAlwaysFewLinks = 1 << 14;
  Spec spec = read_spec({"explore", candidate.spec}, {}, search.load);
  spec.backend.most_links = std::max(search.gpus * kMostLinksPerGpu, kAlwaysFewLinks);
  return spec;
}

ExploredDesign measure_candidate(const Search& search, const Candidate& candidate,
                                 Progress& progress) {
  Warnings ignored;
  const Cluster cluster(spec_of_candidate(search, candidate), ignored);
  const Network& network = cluster.fabric.networks[kBackend];
  const CollectiveBound bound =
      bound_collective(cluster, *search.collective, search.size, progress);
  if (std::isinf(bound.per_byte.count())) {
    throw InfeasibleError({.cause = "no switch joins the rails, and the collective crosses them",
                           .fix = "turn PXN on, or allow other topologies"});
  }
  const PlantTotals totals = plan_plant(cluster.spec, cluster.fabric, ignored).totals;
  const double busbw = search.collective->bus_factor(search.gpus) / bound.per_byte.count() / 1e9;
  return {.candidate = candidate,
          .technology = network.technology,
          .load_balancing = network.load_balancing.value,
          .tiers = static_cast<int>(network.tiers.size()),
          .switches = static_cast<int>(network.switches.size()),
          .cost = totals.network_cost,
          .power = totals.network_power,
          .has_placeholder_prices = totals.has_placeholder_prices,
          // Rounded, so that the order of a sum does not put a design on the front.
          .bound_busbw_GBps = std::round(busbw * 1e6) / 1e6,
          .blast_radius = blast_radius(cluster.fabric),
          .connections = bound.connections,
          .is_within_limits = (!search.budget || totals.network_cost <= search.budget->value) &&
                              (!search.power || totals.network_power <= search.power->value)};
}

int search_threads(const Search& search) {
  const int asked = search.options.memory.threads_for(search.options.threads);
  return std::max(std::min(asked, kMostGpusInMemory / search.gpus), 1);
}

std::vector<ExploredDesign> feasible_designs(const Search& search, Progress& progress) {
  const std::size_t count = search.candidates.size();
  std::vector<std::optional<ExploredDesign>> measured(count);
  Diagnostic first_refusal;
  bool is_bad_input = false;
  std::atomic<int> finished = 0;
  parallel_for(count, search_threads(search), [&](std::size_t index) {
    try {
      measured[index] = measure_candidate(search, search.candidates[index], progress);
    } catch (const Error& error) {
      if (error.exit_code() != ExitCode::failed && error.exit_code() != ExitCode::bad_input) {
        throw;
      }
      if (index == 0) {
        first_refusal = error.diagnostic();
        is_bad_input = error.exit_code() == ExitCode::bad_input;
      }
    }
    progress.report("sizing designs", ++finished / static_cast<double>(count));
  });
  std::vector<ExploredDesign> designs;
  for (auto& design : measured) {
    if (design) {
      designs.push_back(std::move(*design));
    }
  }
  if (designs.empty()) {
    const Candidate& first = search.candidates.front();
    first_refusal.where = {};
    first_refusal.cause =
        fmt::format("no design connects {}; for {} on {}, {}", counted(search.gpus, "GPU"),
                    first.label, first.switch_model, first_refusal.cause);
    if (is_bad_input) {
      throw InputError(first_refusal);
    }
    throw InfeasibleError(first_refusal);
  }
  return designs;
}

[[noreturn]] void refuse_limits(const Search& search, const std::vector<ExploredDesign>& designs) {
  const auto over_budget = [&](const ExploredDesign& design) {
    return search.budget ? design.cost.count / search.budget->value.count : 0;
  };
  const auto over_power = [&](const ExploredDesign& design) {
    return search.power ? design.power.count / search.power->value.count : 0;
  };
  const ExploredDesign& nearest = *std::ranges::min_element(designs, {}, [&](const auto& design) {
    return std::max(over_budget(design), over_power(design));
  });
  std::string flags;
  if (over_budget(nearest) > 1) {
    flags += fmt::format(" --budget {:.0f}k", std::ceil(nearest.cost.count / 1e3));
  }
  if (over_power(nearest) > 1) {
    flags += fmt::format(" --power {:.1f}kW", std::ceil(nearest.power.count / 100 + 1e-6) / 10);
  }
  throw InfeasibleError(
      {.where = over_budget(nearest) > 1 ? search.budget->where : search.power->where,
       .cause = fmt::format("none of {} is within the limits; the nearest, {} on {}, needs {} and "
                            "{:.1f} kW{}",
                            counted(std::ssize(designs), "feasible design"),
                            nearest.candidate.label, nearest.candidate.switch_model,
                            rounded_dollars(nearest.cost), nearest.power.kilowatts(),
                            nearest.has_placeholder_prices ? ", at placeholder prices" : ""),
       .fix = "use" + flags + ", or fewer GPUs"});
}

std::vector<std::size_t> front_within_limits(const std::vector<ExploredDesign>& designs) {
  std::vector<std::size_t> allowed;
  std::vector<Objectives> points;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    if (const ExploredDesign& design = designs[index]; design.is_within_limits) {
      allowed.push_back(index);
      points.push_back({design.cost.count, design.power.count, -design.bound_busbw_GBps,
                        static_cast<double>(design.blast_radius)});
    }
  }
  std::vector<std::size_t> front = pareto_front(points);
  for (std::size_t& index : front) {
    index = allowed[index];
  }
  return front;
}

// By bound, and by cost among those that are as fast as the best. Hashing can cost most of the
// bound, so the first design with each load balancing goes ahead of the rest.
std::vector<std::size_t> simulation_order(const Exploration& found) {
  const auto bound = [&](std::size_t index) { return found.designs[index].bound_busbw_GBps; };
  const double as_fast = (1 - kAsFastWithin) * bound(std::ranges::max(found.front, {}, bound));
  std::vector<std::size_t> order = found.front;
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t index) { return std::min(bound(index), as_fast); });
  const auto balancing = [&](std::size_t index) { return found.designs[index].load_balancing; };
  auto next = order.begin();
  for (auto at = order.begin(); at != order.end(); ++at) {
    if (std::ranges::find(order.begin(), next, balancing(*at), balancing) == next) {
      std::rotate(next++, at, at + 1);
    }
  }
  return order;
}

void simulate_the_best(const Search& search, Exploration& found, Progress& progress) {
  std::vector<std::size_t> chosen;
  std::int64_t room = kMostSimulatedConnections;
  for (const std::size_t index : simulation_order(found)) {
    const std::int64_t connections = found.designs[index].connections;
    if (connections <= room && chosen.size() < kMostSimulatedDesigns) {
      room -= connections;
      chosen.push_back(index);
    } else if (chosen.empty()) {
      // Predictions for lesser designs alone would mislead the recommendation.
      return;
    }
  }
  CancelOnly quiet(progress);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    progress.report("simulating the best",
                    static_cast<double>(i) / static_cast<double>(chosen.size()));
    ExploredDesign& design = found.designs[chosen[i]];
    Warnings ignored;
    const Cluster cluster(spec_of_candidate(search, design.candidate), ignored);
    try {
      const Prediction prediction = predict_collective(cluster, {search.collective, {search.size}},
                                                       search.options, ignored, quiet);
      const SizeResult& result = prediction.results.front();
      design.predicted_busbw_GBps = prediction.busbw_GBps(result, result.time.mean);
    } catch (const TooLarge&) {
      continue;
    }
  }
}

void recommend_design(Exploration& found) {
  const bool predicted = std::ranges::any_of(
      found.designs, [](const auto& design) { return design.predicted_busbw_GBps.has_value(); });
  const auto speed = [&](std::size_t index) {
    const ExploredDesign& design = found.designs[index];
    return predicted ? design.predicted_busbw_GBps.value_or(-1) : design.bound_busbw_GBps;
  };
  found.fastest = std::ranges::max(found.front, {}, speed);
  // The front is in order of cost, and min takes the first of equals.
  found.recommended = std::ranges::min(found.front, {}, [&](std::size_t index) {
    return std::pair{speed(index) < (1 - kAsFastWithin) * speed(found.fastest),
                     found.designs[index].blast_radius == found.gpus};
  });
}

}  // namespace

Exploration explore(const Search& search, Progress& progress) {
  Exploration found{search.gpus, search.collective, search.size,
                    static_cast<int>(search.candidates.size()), feasible_designs(search, progress)};
  found.front = front_within_limits(found.designs);
  if (found.front.empty()) {
    refuse_limits(search, found.designs);
  }
  simulate_the_best(search, found, progress);
  recommend_design(found);
  return found;
}

std::string rounded_dollars(Dollars amount) {
  return amount.count >= 1e6 ? fmt::format("${:.2f}M", amount.count / 1e6)
                             : fmt::format("${:.1f}k", amount.count / 1e3);
}

}  // namespace railfab
