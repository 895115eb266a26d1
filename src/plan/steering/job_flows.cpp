#include "plan/steering/job_flows.h"

#include <bit>
#include <numeric>

#include "core/random.h"

namespace railfab {
namespace {

GpuId gpu_behind_link(const Fabric& fabric, LinkId link) {
  const Endpoint& end = fabric.links[link].a;
  if (!fabric.server_ids().contains(end.device)) {
    return kNoId<GpuId>;
  }
  const NetworkId network = fabric.network_of(link);
  const auto nics = fabric.nics_of(end.device, network);
  std::size_t rail = 0;
  while (!fabric.nics[nics[rail]].links.contains(link)) {
    ++rail;
  }
  const auto gpus = fabric.gpus_of(end.device);
  return network == kBackend ? fabric.gpu_of(nics[rail]) : gpus[rail * gpus.size() / nics.size()];
}

JobFlow flow_of_connection(const Fabric& fabric, const Stream& stream,
                           const Connection& connection) {
  return {.source = connection.sender,
          .destination = connection.receiver,
          .from = connection.from,
          .to = connection.to,
          .bytes = stream.bytes * connection.load,
          .queue_pair = connection.queue_pair,
          .tenant = fabric.devices[fabric.links[connection.from].a.device].tenant,
          .traffic_class = stream.traffic_class};
}

void add_stream_flows(const Fabric& fabric, const Stream& stream, std::vector<JobFlow>& flows) {
  const std::size_t first = flows.size();
  for (const Connection& connection : stream.connections) {
    JobFlow flow = flow_of_connection(fabric, stream, connection);
    if (flow.source == kNoId<GpuId>) {
      flow.source = gpu_behind_link(fabric, flow.from);
    }
    if (flow.destination == kNoId<GpuId>) {
      flow.destination = gpu_behind_link(fabric, flow.to);
    }
    if (!flows.empty()) {
      const JobFlow& last = flows.back();
      const bool is_next_plane = flows.size() > first && last.queue_pair == flow.queue_pair &&
                                 last.source == flow.source &&
                                 last.destination == flow.destination && last.from < flow.from;
      flow.row = last.row + (is_next_plane ? 0 : 1);
    }
    flows.push_back(flow);
  }
}

void add_row_flows(const Fabric& fabric, const Stream& stream, const Flow& row,
                   std::vector<JobFlow>& flows) {
  const std::uint32_t number = flows.empty() ? 0 : flows.back().row + 1;
  const auto add = [&](JobFlow flow) {
    flow.source = row.source;
    flow.destination = row.destination;
    flow.row = number;
    flows.push_back(flow);
  };
  for (const Connection& connection : stream.connections) {
    add(flow_of_connection(fabric, stream, connection));
  }
  if (stream.connections.empty()) {
    add({.bytes = stream.bytes, .traffic_class = stream.traffic_class});
  }
}

// Heaviest first, by the bytes that an iteration puts on the network.
std::vector<int> rounds_of_phases(const JobPlan& plan) {
  std::vector<double> calls(plan.phases.size());
  for (const Span& span : plan.spans) {
    for (const auto [phase, count] : span.calls) {
      calls[phase] += count;
    }
  }
  std::vector<double> bytes(calls.size());
  for (std::size_t phase = 0; phase < calls.size(); ++phase) {
    for (const Stream& stream : plan.phases[phase].streams) {
      for (const Connection& connection : stream.connections) {
        bytes[phase] += calls[phase] * stream.bytes * connection.load;
      }
    }
  }
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t phase) { return bytes[phase]; });
  std::vector<int> rounds(order.size());
  for (std::size_t round = 0; round < order.size(); ++round) {
    rounds[order[round]] = static_cast<int>(round);
  }
  return rounds;
}

// Open addressing, since a map of a million nodes would take longer than the planning.
template <class KeyOf>
std::vector<std::uint32_t> first_with_same_key(std::span<const JobFlow> flows, KeyOf key_of) {
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t place = UINT32_MAX;
  };
  // Hashing first, in a loop of its own, lets the cache misses of the look-ups overlap.
  std::vector<std::uint32_t> firsts(flows.size());
  std::ranges::transform(flows, firsts.begin(), [&](const JobFlow& flow) {
    return static_cast<std::uint32_t>(
        std::apply([](auto... parts) { return draw(parts...); }, key_of(flow)));
  });
  std::vector<Slot> table(std::bit_ceil(2 * flows.size() + 1));
  for (std::uint32_t place = 0; place < flows.size(); ++place) {
    const std::uint32_t hash = firsts[place];
    const auto is_anothers = [&](const Slot& slot) {
      return slot.place < place &&
             (slot.hash != hash || key_of(flows[slot.place]) != key_of(flows[place]));
    };
    std::size_t at = hash & (table.size() - 1);
    while (is_anothers(table[at])) {
      at = (at + 1) & (table.size() - 1);
    }
    firsts[place] = std::min(table[at].place, place);
    table[at] = {hash, firsts[place]};
  }
  return firsts;
}

}  // namespace

std::vector<JobFlow> flows_of(const Fabric& fabric, const Schedule& schedule, Progress& progress,
                              std::span<const Flow> rows) {
  std::vector<JobFlow> flows;
  flows.reserve(rows.size());
  std::size_t row = 0;
  schedule.for_each(progress, [&](const Stream& stream) {
    if (rows.empty()) {
      add_stream_flows(fabric, stream, flows);
    } else {
      add_row_flows(fabric, stream, rows[row++], flows);
    }
  });
  return flows;
}

std::int64_t connections_of(const JobPlan& plan) {
  std::int64_t connections = 0;
  for (const Phase& phase : plan.phases) {
    connections += phase.schedule().connections;
  }
  return connections;
}

void add_job_flows(const Fabric& fabric, const JobPlan& plan, int job, std::vector<JobFlow>& flows,
                   Progress& progress) {
  const std::vector<int> rounds = rounds_of_phases(plan);
  for (std::size_t phase = 0; phase < rounds.size(); ++phase) {
    progress.check();
    const std::size_t first = flows.size();
    for (const Stream& stream : plan.phases[phase].streams) {
      add_stream_flows(fabric, stream, flows);
    }
    for (JobFlow& flow : std::span(flows).subspan(first)) {
      flow.job = job;
      flow.round = rounds[phase];
    }
  }
}

std::vector<std::uint32_t> first_alike(std::span<const JobFlow> flows, bool by_queue_pair) {
  return first_with_same_key(flows, [by_queue_pair](const JobFlow& flow) {
    return std::tuple{flow.from, flow.to, flow.traffic_class, by_queue_pair ? flow.job : 0,
                      by_queue_pair ? flow.queue_pair : 0};
  });
}

void number_queue_pairs(std::span<JobFlow> flows) {
  const auto same_queue_pair = first_alike(flows, true);
  const auto same_ports = first_with_same_key(
      flows, [](const JobFlow& flow) { return std::tuple{flow.from, flow.to}; });
  std::vector<std::uint32_t> counts(flows.size());
  for (std::size_t place = 0; place < flows.size(); ++place) {
    flows[place].queue_pair = same_queue_pair[place] == place
                                  ? counts[same_ports[place]]++
                                  : flows[same_queue_pair[place]].queue_pair;
  }
}

}  // namespace railfab
