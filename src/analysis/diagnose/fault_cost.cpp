#include "analysis/diagnose/ranking.h"
#include "analysis/diagnose/stand_in.h"

namespace railfab {
namespace {

// Enough to rank the findings, and to stay quick on any cluster.
constexpr int kMostCosted = 8;
constexpr int kMostCostedServers = 64;

/// Half of them are under the link, if it is above the servers, so that a ring crosses it.
std::vector<DeviceId> servers_round(const Fabric& fabric, const Finding& finding) {
  DeviceId below{};
  if (!finding.impairments.empty()) {
    below = fabric.links[finding.impairments.front().link].a.device;
  }
  while (!fabric.is_host(below)) {
    const auto arcs = fabric.arcs_from(below);
    const auto down =
        std::ranges::find_if(arcs, [&](ArcId arc) { return fabric.rises(reversed(arc)); });
    below = down == arcs.end() ? DeviceId{} : fabric.head(*down).device;
  }
  const int count = std::min(fabric.servers.count, kMostCostedServers);
  const int first =
      std::min(static_cast<int>(index_of(below)) / count * count, fabric.servers.count - count);
  std::vector<DeviceId> servers;
  servers.reserve(count);
  for (int index = first; index < first + count; ++index) {
    servers.push_back(id_at<DeviceId>(index));
  }
  return servers;
}

BandwidthCost cost_of(const Cluster& cluster, const Finding& finding, Progress& progress) {
  const CollectiveRun run{.collective = &collective_named({"all_reduce"}),
                          .sizes = {BandwidthCost::kSize},
                          .servers = servers_round(cluster.fabric, finding)};
  RunOptions options{.trials = BandwidthCost::kTrials};
  BandwidthCost cost{static_cast<int>(run.servers->size()),
                     predict_busbw(cluster, run, options, progress)};
  options.env = finding.settings;
  for (const auto& [link, share] : finding.impairments) {
    options.conditions.slow(link, share);
  }
  try {
    cost.busbw_GBps =
        std::min(cost.healthy_busbw_GBps, predict_busbw(cluster, run, options, progress));
  } catch (const InfeasibleError&) {
    cost.busbw_GBps = 0;
  }
  return cost;
}

}  // namespace

void simulate_costs(Examination& examination) {
  CancelOnly progress(examination.progress);
  std::unique_ptr<Cluster> stand_in;
  int costed = 0;
  for (Finding& finding : examination.result.findings) {
    std::erase_if(finding.impairments, [&](const Impairment& each) {
      return each.link == kNoId<LinkId> || examination.fabric->network_of(each.link) != kBackend;
    });
    if ((finding.impairments.empty() && finding.settings.empty()) ||
        finding.severity == Severity::info || ++costed > kMostCosted) {
      continue;
    }
    try {
      const auto runs = examination.dossier.all<NcclTestsRun>();
      if (examination.cluster == nullptr && !stand_in && !runs.empty()) {
        stand_in = stand_in_cluster(examination, *runs.front().body);
      }
      const Cluster* cluster =
          examination.cluster == nullptr ? stand_in.get() : examination.cluster;
      if (cluster != nullptr && cluster->fabric.gpu_count() > 1) {
        finding.cost = cost_of(*cluster, finding, progress);
      }
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      // The finding stands without a cost.
      finding.cost.reset();
    }
  }
}

}  // namespace railfab
