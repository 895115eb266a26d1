#include "plan/workload/phases.h"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "core/random.h"

namespace railfab {
namespace {

// A call ends when its slowest part does, so its parts may as well advance in step. That makes it
// one stream, whose bytes are those of its busiest queue pair: that one gets one fair share.
Stream in_step(const Schedule& schedule, Progress& progress) {
  Stream whole;
  std::unordered_map<std::uint64_t, std::size_t> place_of_copy;
  double least_seconds = 0;
  schedule.for_each(progress, [&](const Stream& part) {
    if (part.bytes <= 0) {
      return;
    }
    whole.bytes = std::max(whole.bytes, part.bytes);
    whole.is_staged = whole.is_staged || part.is_staged;
    least_seconds = std::max(least_seconds, part.bytes / part.most_rate);
    for (const Connection& connection : part.connections) {
      whole.connections.emplace_back(connection).load *= part.bytes;
    }
    for (const ScaleUpCopy& copy : part.copies) {
      const auto key = std::uint64_t{index_of(copy.from)} << 33 |
                       std::uint64_t{index_of(copy.to)} << 1 | (copy.is_spread ? 1 : 0);
      const auto [place, fresh] = place_of_copy.try_emplace(key, whole.copies.size());
      if (fresh) {
        whole.copies.emplace_back(copy).load = 0;
      }
      whole.copies[place->second].load += copy.load * part.bytes;
    }
  });
  if (!whole.connections.empty()) {
    whole.bytes = std::ranges::max(whole.connections, {}, &Connection::load).load;
  }
  for (Connection& connection : whole.connections) {
    connection.load /= whole.bytes;
  }
  for (ScaleUpCopy& copy : whole.copies) {
    copy.load /= whole.bytes;
  }
  if (least_seconds > 0) {
    whole.most_rate = whole.bytes / least_seconds;
  }
  return whole;
}

// Through a switch of every tier, up and down again, and across the greatest distance.
Seconds longest_latency(const Fabric& fabric, NetworkId network,
                        const std::vector<Stream>& streams) {
  const auto& tiers = fabric.networks[network].tiers;
  Duration through_tiers = -tiers.back().model.latency;
  for (const Tier& tier : tiers) {
    through_tiers += 2 * tier.model.latency;
  }
  Duration longest{};
  for (const Stream& stream : streams) {
    for (const Connection& connection : stream.connections) {
      const DeviceId from = fabric.links[connection.from].b.device;
      const DeviceId to = fabric.links[connection.to].b.device;
      longest =
          std::max(longest, from == to ? tiers.front().model.latency
                                       : through_tiers + fabric.distance_delay(network, from, to));
    }
  }
  return longest;
}

}  // namespace

void add_groups(GpuGroups& groups, std::span<const GpuId> gpus, int size, int stride) {
  const std::size_t first = groups.size();
  const std::size_t block = static_cast<std::size_t>(size) * stride;
  groups.resize(first + gpus.size() / size);
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    groups[first + rank / block * stride + rank % stride].push_back(gpus[rank]);
  }
}

Bytes whole_bytes(double bytes, const JobSpec& job) {
  constexpr double kLargest = 0x1p60;
  if (bytes > kLargest) {
    throw InputError(
        {"limit", job.where, "this job would send over 1 EiB at once", "check its sizes"});
  }
  return {std::max<std::int64_t>(std::llround(bytes), 1)};
}

const Forwarding& PhaseMaker::forwarding(NetworkId network) {
  return forwardings_.try_emplace(network, fabric, network, settings.conditions).first->second;
}

void PhaseMaker::require_room(std::int64_t transfers, const JobSpec& job) const {
  constexpr const char* kSmaller = "use fewer servers, smaller groups or fewer --qps";
  if (transfers_ + transfers > kMostPhaseTransfers) {
    throw InputError({"limit", job.where,
                      fmt::format("with this job the workload has over {} queue pairs and copies",
                                  with_commas(kMostPhaseTransfers)),
                      kSmaller});
  }
  // Each stream's lists may have room for twice what they hold.
  settings.memory.require(room_for<Connection>(2 * (transfers_ + transfers)), kSmaller);
}

// Each communicator numbers its queue pairs from 0, so each gets an offset of its own.
void PhaseMaker::admit(const PhaseLabel& label, Phase& phase) {
  require_room(phase.transfers(), label.job);
  transfers_ += phase.transfers();
  const std::uint64_t owner = draw(hash_name(label.job.name), label.role.value_or(Parallelism{}));
  for (std::size_t group = 0; group < phase.streams.size(); ++group) {
    const auto offset = static_cast<std::uint32_t>(draw(owner, group) >> 34);
    for (Connection& connection : phase.streams[group].connections) {
      connection.queue_pair += offset;
    }
  }
}

Phase PhaseMaker::of_operations(const PhaseLabel& label, const GpuGroups& groups, double bytes,
                                const PlanOperation& plan) {
  Phase phase{label.name, label.role, whole_bytes(bytes, label.job)};
  for (const auto& gpus : groups) {
    if (gpus.size() < 2) {
      throw InfeasibleError({.where = label.job.where,
                             .cause = "this job needs at least 2 GPUs, and has 1",
                             .fix = "give it more servers"});
    }
    const Job communicator = make_job(forwarding(kBackend), gpus, settings.nccl);
    const Operation operation = plan(communicator, gpus);
    require_room(operation.schedule.connections * std::ssize(groups), label.job);
    phase.streams.push_back(in_step(operation.schedule, progress_));
    phase.latency = std::max(phase.latency, operation.latency);
    phase.algorithm = operation.algorithm;
  }
  admit(label, phase);
  return phase;
}

Phase PhaseMaker::collective(const PhaseLabel& label, const GpuGroups& groups,
                             const Collective& collective, double bytes) {
  return of_operations(label, groups, bytes, [&](const Job& job, const auto& /*gpus*/) {
    return plan_operation(job, collective, whole_bytes(bytes, label.job));
  });
}

Phase PhaseMaker::to_neighbours(const PhaseLabel& label, const GpuGroups& groups, double bytes,
                                bool forwards, bool wraps) {
  return of_operations(label, groups, bytes, [&](const Job& job, const std::vector<GpuId>& gpus) {
    std::vector<Message> messages;
    for (std::size_t rank = 0; rank < gpus.size() - (wraps ? 0 : 1); ++rank) {
      const GpuId next = gpus[(rank + 1) % gpus.size()];
      messages.push_back({forwards ? gpus[rank] : next, forwards ? next : gpus[rank],
                          whole_bytes(bytes, label.job)});
    }
    return plan_messages(job, std::move(messages));
  });
}

Phase PhaseMaker::exchange(const PhaseLabel& label, const GpuGroups& groups, double bytes,
                           const std::vector<double>& shares, bool back) {
  require_room(std::ssize(groups) * std::ssize(shares) * std::ssize(shares), label.job);
  return of_operations(label, groups, bytes, [&](const Job& job, const std::vector<GpuId>& gpus) {
    std::vector<Message> messages;
    for (const GpuId home : gpus) {
      for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
        if (gpus[rank] != home) {
          messages.push_back({back ? gpus[rank] : home, back ? home : gpus[rank],
                              whole_bytes(bytes * shares[rank], label.job)});
        }
      }
    }
    return plan_messages(job, std::move(messages));
  });
}

Phase PhaseMaker::flows(const PhaseLabel& label, const std::vector<Flow>& flows) {
  const NetworkId network = network_of(fabric, flows.front());
  const bool pxn =
      settings.flow_pxn.value_or(fabric.networks[network].cross_rail != CrossRail::allowed);
  const Schedule schedule =
      flow_schedule(forwarding(network), flows, pxn, settings.flow_qps.value_or(1));
  require_room(schedule.connections, label.job);
  Phase phase{label.name};
  schedule.for_each(progress_, [&](const Stream& stream) { phase.streams.push_back(stream); });
  double bytes = 0;
  for (const Flow& flow : flows) {
    bytes += static_cast<double>(flow.size.count);
  }
  phase.size = whole_bytes(bytes, label.job);
  phase.latency = longest_latency(fabric, network, phase.streams);
  admit(label, phase);
  return phase;
}

}  // namespace railfab
