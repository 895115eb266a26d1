#include "analysis/study/packet_trials.h"

#include <fmt/core.h>

#include "model/fabric/naming.h"
#include "sim/packet/packet_engine.h"

namespace railfab {
namespace {

Transport transport_to_run(const Network& network, LoadBalancing load_balancing,
                           const PacketRun& run) {
  if (!run.transport) {
    return transport_of(network, load_balancing);
  }
  const bool is_infiniband = network.technology == Technology::infiniband;
  if ((run.transport->value == Transport::ib) != is_infiniband) {
    throw InfeasibleError(
        {.where = run.transport->where,
         .cause = fmt::format("{} does not run on the {} network, which is {}",
                              row_of(kTransports, run.transport->value).name, network.name,
                              is_infiniband ? "InfiniBand" : "Ethernet"),
         .fix = is_infiniband ? "use ib, or set 'technology: ethernet'"
                              : "use roce, or set 'technology: infiniband'"});
  }
  return run.transport->value;
}

Schedule scaled_schedule(const Schedule& schedule, double scale) {
  Schedule scaled = schedule;
  scaled.fill = [&schedule, scale](std::size_t index, Stream& stream) {
    schedule.fill(index, stream);
    stream.bytes *= scale;
  };
  return scaled;
}

void warn_if_refused(const QosPlan& qos, Warnings& warnings) {
  try {
    qos.check();
  } catch (const InfeasibleError& error) {
    warnings.push_back(error.diagnostic());
  }
}

[[noreturn]] void refuse_unfinished(const Fabric& fabric, const PacketReport& report) {
  if (report.was_interrupted) {
    throw Interrupted();
  }
  const TransferReport& transfer =
      *std::ranges::find(report.transfers, TransferEnd::gave_up, &TransferReport::end);
  throw JobStops(fmt::format("the queue pair from {} to {} gives up{}",
                             device_and_port(fabric, upward(transfer.from)),
                             device_and_port(fabric, upward(transfer.to)),
                             report.deadlock ? " in a deadlock" : ""),
                 "'railfab simulate --engine packet' shows why");
}

}  // namespace

std::vector<Outcome> run_packet_trials(const Cluster& cluster, const Launches& launches,
                                       LoadBalancing load_balancing, const RunOptions& options,
                                       Progress& progress) {
  const PacketRun& run = *options.packets;
  const Scenario first = launches.scenario(0);
  const Transport transport =
      transport_to_run(cluster.fabric.networks[first.forwarding.network], load_balancing, run);
  Warnings of_design;
  const Plant plant = plan_plant(cluster.spec, cluster.fabric, of_design);
  const QosPlan qos(cluster.spec, cluster.fabric, plant, run.policy.value_or(cluster.spec.qos),
                    transport);
  if (run.warnings != nullptr) {
    warn_if_refused(qos, *run.warnings);
  }
  PacketOptions asked = run.options;
  asked.threads = options.threads;
  const PacketSetup setup{plant, qos, cluster.spec.servers.nic_latency, asked};
  const Schedule schedule = scaled_schedule(first.schedule, options.scale);

  std::vector<Outcome> outcomes;
  for (int trial = 0; trial < options.trials.value_or(1); ++trial) {
    const Scenario scenario{.forwarding = first.forwarding,
                            .addresses = first.addresses,
                            .schedule = schedule,
                            .balancer = first.balancer,
                            .paths = first.paths,
                            .launch = launches.scenario(trial).launch,
                            .times_each_stream = first.times_each_stream,
                            .adds_path_latency = first.adds_path_latency,
                            .paths_per_connection = first.paths_per_connection,
                            .sprays_over_paths = first.sprays_over_paths,
                            .packets = &setup,
                            .memory = options.memory};
    Outcome& outcome = outcomes.emplace_back(run_packet_engine(scenario, progress));
    outcome.finish /= options.scale;
    if (!outcome.packets->is_complete()) {
      if (!run.keeps_unfinished) {
        refuse_unfinished(cluster.fabric, *outcome.packets);
      }
      break;
    }
    if (trial > 0) {
      outcome.packets.reset();
    }
    asked.records = false;
    asked.captured_link.reset();
  }
  return outcomes;
}

std::shared_ptr<const PacketReport> telling_report(const Trials& trials) {
  return trials.outcomes.back().packets ? trials.outcomes.back().packets
                                        : trials.outcomes.front().packets;
}

}  // namespace railfab
