#include "front/page/fabric_load.h"

#include <fmt/core.h>

#include "analysis/study/link_loads.h"
#include "analysis/study/prediction.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

constexpr Bytes kShiftFlowSize{1 << 30};
// In a Clos, the three runs take some microseconds a GPU.
constexpr int kMostGpusOfOfflineLoad = 1 << 14;
constexpr int kMostGpusOfLiveLoad = 1 << 17;
// Elsewhere the planner searches for each path.
constexpr int kCostOutsideClos = 8;
// Beyond so many rows or columns, a cell stands for several links.
constexpr std::size_t kMostHeatCells = 64;

/// The links from one tier's switches upward or sideways: a row for each switch.
struct HeatGrid {
  std::vector<std::vector<ArcId>> rows;
  std::size_t width = 0;

  std::size_t switches_per_row() const { return divide_up(rows.size(), kMostHeatCells); }
  std::size_t links_per_column() const { return divide_up(width, kMostHeatCells); }
};

std::map<int, HeatGrid> heat_grids(const Fabric& fabric) {
  std::map<int, HeatGrid> grids;
  for (const DeviceId id : fabric.networks[kBackend].switches) {
    std::vector<ArcId> row;
    std::ranges::copy_if(fabric.arcs_from(id), std::back_inserter(row),
                         [&](ArcId arc) { return !fabric.rises(reversed(arc)); });
    if (!row.empty()) {
      HeatGrid& grid = grids[fabric.devices[id].tier];
      grid.width = std::max(grid.width, row.size());
      grid.rows.push_back(std::move(row));
    }
  }
  return grids;
}

Json heat_grid_json(const Fabric& fabric, const HeatGrid& grid) {
  Json rows = Json::array();
  for (std::size_t row = 0; row < grid.rows.size(); row += grid.switches_per_row()) {
    rows.push_back(fabric.devices[fabric.tail(grid.rows[row].front()).device].name);
  }
  const ArcId first = grid.rows.front().front();
  return {{"from", fabric.devices[fabric.tail(first).device].role},
          {"to", fabric.devices[fabric.head(first).device].role},
          {"rows", rows},
          {"columns", divide_up(grid.width, grid.links_per_column())},
          {"switches_per_row", grid.switches_per_row()},
          {"links_per_column", grid.links_per_column()}};
}

// The one more changes the rail, so that a flow crosses the spines even within a stripe.
int shift_of_ranks(const Fabric& fabric) {
  return fabric.gpu_count() / 2 + (fabric.gpu_count() > 2 ? 1 : 0);
}

std::vector<Flow> shift_flows(const Fabric& fabric, const Conditions& conditions) {
  const auto is_attached = [&](GpuId gpu) {
    bool has_link = false;
    for (const LinkId link : fabric.nics[fabric.nics_of(gpu).first].links) {
      has_link = has_link || conditions.is_up(link);
    }
    return has_link && conditions.is_up(gpu);
  };
  std::vector<Flow> flows;
  for (int rank = 0; rank < fabric.gpu_count(); ++rank) {
    const auto to = id_at<GpuId>((rank + shift_of_ranks(fabric)) % fabric.gpu_count());
    if (is_attached(id_at<GpuId>(rank)) && is_attached(to)) {
      flows.push_back({id_at<GpuId>(rank), to, kShiftFlowSize});
    }
  }
  return flows;
}

/// In its busier direction. `loads` are of one second.
double busy_ms(const LinkLoads& loads, ArcId arc) {
  return 1e3 * std::max(loads[arc].utilization, loads[reversed(arc)].utilization);
}

/// By row and column: the busiest link's time, or null where a link is down.
Json heat_cells_json(const HeatGrid& grid, const LinkLoads& loads, const Conditions& conditions) {
  constexpr double kDown = std::numeric_limits<double>::infinity();
  std::vector<std::vector<double>> cells(divide_up(grid.rows.size(), grid.switches_per_row()));
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    std::vector<double>& own = cells[row / grid.switches_per_row()];
    for (std::size_t place = 0; place < grid.rows[row].size(); ++place) {
      const std::size_t column = place / grid.links_per_column();
      const ArcId arc = grid.rows[row][place];
      own.resize(std::max(own.size(), column + 1));
      own[column] =
          std::max(own[column], conditions.is_up(link_of(arc)) ? busy_ms(loads, arc) : kDown);
    }
  }
  Json rows = Json::array();
  for (const std::vector<double>& own : cells) {
    Json& row = rows.emplace_back(Json::array());
    for (const double time : own) {
      row.push_back(time == kDown ? Json() : json_number(std::round(time * 100) / 100));
    }
  }
  return rows;
}

Json heat_run_json(const PageModel& model, const Forwarding& forwarding,
                   const std::vector<Flow>& flows, const std::map<int, HeatGrid>& grids,
                   LoadBalancing balancing, Progress& progress) {
  const Fabric& fabric = forwarding.fabric;
  RunOptions options = model.options;
  options.load_balancing = {balancing};
  options.trials = 1;
  const Schedule schedule = flow_schedule(forwarding, flows, flows_use_pxn(forwarding, options), 1);
  const Launches launches(model.cluster(), forwarding, schedule, options, false, progress);
  const LinkLoads loads =
      load_links(launches.scenario(0), ResourceMap(forwarding), 1, Seconds{1}, progress);

  Json cells = Json::array();
  ArcId busiest = grids.begin()->second.rows.front().front();
  std::int64_t links = 0;
  std::int64_t idle = 0;
  for (const auto& [tier, grid] : grids) {
    cells.push_back(heat_cells_json(grid, loads, forwarding.conditions));
  }
  for (const ArcId arc : working_arcs(forwarding)) {
    if (!fabric.is_host(fabric.links[link_of(arc)].a.device)) {
      busiest = loads[arc].utilization > loads[busiest].utilization ? arc : busiest;
      ++links;
      idle += loads[arc].bytes == 0 ? 1 : 0;
    }
  }
  return {{"busiest", device_and_port(fabric, busiest)},
          {"busiest_ms", json_number(busy_ms(loads, busiest))},
          {"directions", links},
          {"idle_directions", idle},
          {"cells", std::move(cells)}};
}

std::vector<LoadBalancing> balancers_to_map(const Network& backend) {
  if (backend.technology == Technology::infiniband) {
    return {LoadBalancing::pinned, LoadBalancing::adaptive};
  }
  return {LoadBalancing::ecmp, LoadBalancing::srv6, LoadBalancing::spray};
}

}  // namespace

Json link_load_json(const PageModel& model, Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  const int most =
      (model.is_live ? kMostGpusOfLiveLoad : kMostGpusOfOfflineLoad) /
      (fabric.networks[kBackend].routing == RoutingRule::up_down ? 1 : kCostOutsideClos);
  if (fabric.gpu_count() > most) {
    return {{"why_none", fmt::format("it is not quick beyond {} GPUs{}", with_commas(most),
                                     model.is_live ? "" : "; 'railfab serve' goes further")}};
  }
  const auto grids = heat_grids(fabric);
  if (grids.empty()) {
    return {
        {"why_none", "the backend has no links between switches, so there is nothing to balance"}};
  }
  const std::vector<Flow> flows = shift_flows(fabric, model.options.conditions);
  if (flows.empty() || fabric.gpu_count() <= fabric.servers.scale_up.gpus.value) {
    return {{"why_none", "no two GPUs need the backend to reach each other"}};
  }
  Json json{{"flows", flows.size()},
            {"gpus", fabric.gpu_count()},
            {"flow_bytes", kShiftFlowSize.count},
            {"shift", shift_of_ranks(fabric)}};
  for (const auto& [tier, grid] : grids) {
    json["grids"].push_back(heat_grid_json(fabric, grid));
  }
  const Forwarding forwarding(fabric, kBackend, model.options.conditions);
  CancelOnly quiet(progress);
  for (const LoadBalancing balancing : balancers_to_map(fabric.networks[kBackend])) {
    Json run;
    try {
      run = heat_run_json(model, forwarding, flows, grids, balancing, quiet);
    } catch (const InfeasibleError& error) {
      run["why_none"] = error.diagnostic().cause;
    } catch (const InputError& error) {
      run["why_none"] = error.diagnostic().cause;
    }
    run["load_balancing"] = row_of(kLoadBalancers, balancing).name;
    json["runs"].push_back(std::move(run));
  }
  return json;
}

}  // namespace railfab
