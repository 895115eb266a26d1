#include "front/api/results.h"

#include "model/fabric/naming.h"
#include "model/fabric/summary.h"
#include "plan/routing/micro_sids.h"

namespace railfab {
namespace {

api::Fabric network_of_api(const Fabric& fabric, NetworkId id) {
  const NetworkSummary summary = summarize(fabric, id);
  api::Fabric network{fabric.networks[id].name, summary.switches, summary.links,
                      summary.bisection.tbps()};
  for (const TierSummary& tier : summary.tiers) {
    network.tiers.push_back(
        {tier.role, tier.switches, tier.down.count, tier.up.count, tier.oversubscription});
  }
  return network;
}

api::Path path_of_api(const Fabric& fabric, const PathStudy& study, std::size_t index) {
  const JobFlow& flow = study.traffic.flows[index / study.steering.paths_per_flow];
  const std::span<const ArcId> arcs = study.plan.paths[index];
  api::Path path{static_cast<int>(index_of(flow.source)),
                 static_cast<int>(index_of(flow.destination))};
  const auto add_hop = [&](ArcId arc) {
    if (!fabric.is_internal(link_of(arc))) {
      path.hops.push_back(
          {fabric.devices[fabric.chassis(fabric.tail(arc).device)].name, port_name(fabric, arc)});
    }
  };
  if (flow.uses_network()) {
    add_hop(upward(flow.from));
    std::ranges::for_each(arcs, add_hop);
    add_hop(downward(flow.to));
  }
  if (study.sids) {
    std::vector<Ipv6> containers;
    encode_path(fabric, *study.sids, arcs, flow.to, containers);
    for (const Ipv6& container : containers) {
      path.sids.push_back(to_text(container));
    }
  }
  return path;
}

}  // namespace

api::Diagnostic to_api(const Diagnostic& diagnostic) {
  const auto& [code, where, cause, fix] = diagnostic;
  return {code, where.file, where.line, where.column, cause, fix};
}

std::vector<api::Diagnostic> to_api(const Warnings& warnings) {
  std::vector<api::Diagnostic> all;
  all.reserve(warnings.size());
  for (const Diagnostic& warning : warnings) {
    all.push_back(to_api(warning));
  }
  return all;
}

api::Design to_api(const Fabric& fabric, const Plant& plant, const Warnings& warnings) {
  api::Design design{.servers = fabric.servers.count,
                     .gpus = fabric.gpu_count(),
                     .cost_usd = plant.totals.network_cost.count,
                     .power_w = plant.totals.network_power.count,
                     .placeholder_prices = plant.totals.has_placeholder_prices,
                     .warnings = to_api(warnings)};
  for (const NetworkId id : fabric.networks.ids()) {
    design.fabrics.push_back(network_of_api(fabric, id));
  }
  return design;
}

api::Prediction to_api(const Prediction& prediction, const Warnings& warnings) {
  const SizeResult& result = prediction.results.front();
  api::Prediction own{.time_us = Microseconds{result.time.mean}.count(),
                      .notes = prediction.notes,
                      .warnings = to_api(warnings)};
  if (prediction.collective) {
    own.algbw_GBps = result.algbw_GBps(result.time.mean);
    own.busbw_GBps = prediction.busbw_GBps(result, result.time.mean);
  }
  if (result.range) {
    own.busbw_low_GBps = prediction.busbw_GBps(result, result.range->slowest);
    own.busbw_high_GBps = prediction.busbw_GBps(result, result.range->fastest);
  }
  for (const FlowResult& flow : prediction.flows) {
    own.finish_us.push_back(Microseconds{flow.finish}.count());
  }
  return own;
}

api::PathPlan to_api(const Fabric& fabric, const PathStudy& study, const Warnings& warnings) {
  api::PathPlan plan{.max_link_load = study.plan.max_link_load,
                     .lower_bound = study.plan.lower_bound,
                     .warnings = to_api(warnings)};
  plan.paths.reserve(study.plan.paths.size());
  for (std::size_t index = 0; index < study.plan.paths.size(); ++index) {
    plan.paths.push_back(path_of_api(fabric, study, index));
  }
  return plan;
}

}  // namespace railfab
