#include "front/report/exploration_report.h"

#include <fmt/core.h>

#include "front/report/json.h"
#include "front/report/table.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

std::string front_design_name(const Exploration& found, std::size_t index) {
  const auto place = std::ranges::find(found.front, index) - found.front.begin();
  return numbered_name("design", static_cast<int>(place), static_cast<int>(found.front.size()), 2);
}

double blast_share(const Exploration& found, const ExploredDesign& design) {
  return static_cast<double>(design.blast_radius) / found.gpus;
}

std::int64_t designs_within_limits(const Exploration& found) {
  return std::ranges::count(found.designs, true, &ExploredDesign::is_within_limits);
}

bool front_has_placeholder_prices(const Exploration& found) {
  return std::ranges::any_of(
      found.front, [&](std::size_t index) { return found.designs[index].has_placeholder_prices; });
}

// One sentence to a line.
std::string recommendation_reason(const Exploration& found) {
  const ExploredDesign& chosen = found.designs[found.recommended];
  const auto speed = [](const ExploredDesign& design) {
    return design.predicted_busbw_GBps.value_or(design.bound_busbw_GBps);
  };
  const auto simulated = std::ranges::count_if(
      found.designs, [](const auto& design) { return design.predicted_busbw_GBps.has_value(); });
  std::string reason = fmt::format(
      "{}, it is the cheapest whose {} ({:.1f} GB/s) is within {:.0f}% of the best ({:.1f}){}.",
      simulated > 0 ? fmt::format("Of the {} simulated", counted(simulated, "design"))
                    : "This size is too large to simulate quickly; on the front",
      simulated > 0 ? "prediction" : "bound", speed(chosen), 100 * kAsFastWithin,
      speed(found.designs[found.fastest]),
      chosen.blast_radius < found.gpus ? ", and in which no one switch stops every GPU"
                                       : "; in each such design, one switch can stop every GPU");
  const auto beside = [&](std::size_t index, const char* merit) {
    const ExploredDesign& other = found.designs[index];
    reason += fmt::format(
        "\n{} {}: {:.0f}% of the cost, {:.0f}% of the bound, and a failed switch "
        "stops {} against {}.",
        front_design_name(found, index), merit,
        100 * other.cost.count / std::max(chosen.cost.count, 1.0),
        100 * other.bound_busbw_GBps / chosen.bound_busbw_GBps, counted(other.blast_radius, "GPU"),
        with_commas(chosen.blast_radius));
  };
  if (found.front.front() != found.recommended) {
    beside(found.front.front(), "is the cheapest");
  }
  const auto safer = std::ranges::find_if(found.front, [&](std::size_t index) {
    const ExploredDesign& other = found.designs[index];
    return other.blast_radius < chosen.blast_radius &&
           other.bound_busbw_GBps >= (1 - kAsFastWithin) * chosen.bound_busbw_GBps;
  });
  if (safer != found.front.end()) {
    beside(*safer, "is safer");
  }
  return reason +
         fmt::format("\nThis goes by {} in rank order; other traffic may need more of the spines.",
                     found.collective->name);
}

Json explored_design_json(const Exploration& found, const ExploredDesign& design) {
  return {{"label", design.candidate.label},
          {"switch", design.candidate.switch_model},
          {"technology", row_of(kTechnologies, design.technology).name},
          {"load_balancing", row_of(kLoadBalancers, design.load_balancing).name},
          {"tiers", design.tiers},
          {"switches", design.switches},
          {"cost_usd", json_number(design.cost.count)},
          {"power_w", json_number(design.power.count)},
          {"bound_busbw_GBps", json_number(design.bound_busbw_GBps)},
          {"predicted_busbw_GBps",
           design.predicted_busbw_GBps ? json_number(*design.predicted_busbw_GBps) : Json()},
          {"blast_radius", json_number(blast_share(found, design))},
          {"blast_radius_gpus", design.blast_radius},
          {"within_limits", design.is_within_limits}};
}

Json exploration_json(const Exploration& found) {
  Json front = Json::array();
  for (const std::size_t index : found.front) {
    Json design{{"name", front_design_name(found, index)}};
    design.update(explored_design_json(found, found.designs[index]));
    design["spec"] = found.designs[index].candidate.spec;
    front.push_back(design);
  }
  Json designs = Json::array();
  for (const ExploredDesign& design : found.designs) {
    designs.push_back(explored_design_json(found, design));
  }
  return {{"gpus", found.gpus},
          {"collective", found.collective->name},
          {"size_bytes", found.size.count},
          {"tried", found.tried},
          {"placeholder_prices", front_has_placeholder_prices(found)},
          {"recommended", front_design_name(found, found.recommended)},
          {"reason", replace_all(recommendation_reason(found), "\n", " ")},
          {"front", front},
          {"designs", designs}};
}

std::string front_table(const Exploration& found) {
  std::vector<Row> rows{
      {"", "design", "switch", "tiers", "switches", "cost", "kW", "bound", "predicted", "blast"}};
  for (const std::size_t index : found.front) {
    const ExploredDesign& design = found.designs[index];
    rows.push_back({front_design_name(found, index) + (index == found.recommended ? "*" : ""),
                    printable(design.candidate.label), printable(design.candidate.switch_model),
                    std::to_string(design.tiers), with_commas(design.switches),
                    rounded_dollars(design.cost), fmt::format("{:.1f}", design.power.kilowatts()),
                    fmt::format("{:.1f}", design.bound_busbw_GBps),
                    design.predicted_busbw_GBps
                        ? fmt::format("{:.1f} {}", *design.predicted_busbw_GBps,
                                      row_of(kLoadBalancers, design.load_balancing).name)
                        : "",
                    fmt::format("{:.2f}%", 100 * blast_share(found, design))});
  }
  return format_table("lllrrrrrlr", rows);
}

}  // namespace

std::string format_exploration(const Exploration& found, Format format) {
  if (format == Format::json) {
    return document(exploration_json(found));
  }
  const Candidate& chosen = found.designs[found.recommended].candidate;
  return fmt::format(
      "{}: {} tried, {} feasible, {} within the limits, {} on the Pareto front\n\n{}\n"
      "cost and kW are the network's{}.\n"
      "bound and predicted are bus bandwidths in GB/s, for {} at {}.\n"
      "blast is the share of GPUs that the worst failure of one switch cuts off or stops.\n\n"
      "Recommended: {}, {} on {}.\n{}\n\n{}",
      counted(found.gpus, "GPU"), counted(found.tried, "design"), found.designs.size(),
      designs_within_limits(found), found.front.size(), front_table(found),
      front_has_placeholder_prices(found) ? "; costs rest on placeholder prices" : "",
      found.collective->name, to_text(found.size), front_design_name(found, found.recommended),
      printable(chosen.label), printable(chosen.switch_model), recommendation_reason(found),
      chosen.spec);
}

std::vector<File> exploration_files(const Exploration& found) {
  std::vector<File> files{{"exploration.json", format_exploration(found, Format::json)},
                          {"recommended.yaml", found.designs[found.recommended].candidate.spec}};
  for (const std::size_t index : found.front) {
    files.push_back(
        {front_design_name(found, index) + ".yaml", found.designs[index].candidate.spec});
  }
  return files;
}

}  // namespace railfab
