#include "sim/packet/packet_memory.h"

#include "sim/flow/timetable.h"
#include "sim/framing.h"
#include "sim/packet/nic_node.h"
#include "sim/packet/recorder.h"

namespace railfab {
namespace {

// These four are measured; see docs/limits.md. The first is a port's buffer accounts and routes.
constexpr std::int64_t kBytesBesidePort = 400;
// A sender's timers and scoreboard, while it is under way.
constexpr std::int64_t kBytesBesideSender = 300;
// In queues, on cables and in mailboxes, which all keep the room that they once needed.
constexpr std::int64_t kPacketsHeldByPort = 100;
constexpr std::int64_t kHopsOfPacket = 4;

struct PacketCounts {
  std::int64_t packets = 0;
  /// Those of NICs that send or receive.
  std::int64_t nic_ports = 0;
};

PacketCounts count_packets(const Scenario& scenario, const Network& network, Progress& progress) {
  const auto payload = static_cast<double>(Framing(network).payload().count);
  std::vector<bool> is_used(scenario.forwarding.fabric.links.size());
  double packets = 0;
  scenario.schedule.for_each(progress, [&](const Stream& stream) {
    for (const Connection& connection : stream.connections) {
      packets += std::ceil(stream.bytes * connection.load / payload);
      is_used[index_of(connection.from)] = is_used[index_of(connection.to)] = true;
    }
  });
  return {std::llround(std::min<double>(packets, UINT32_MAX)), std::ranges::count(is_used, true)};
}

// A switch is built when its first packet arrives.
std::int64_t switch_ports_reached(const Network& network, const PacketCounts& counts,
                                  std::int64_t paths) {
  const auto all = static_cast<std::int64_t>(2 * network.links.size() -
                                             network.nics.size() * network.links_per_nic);
  const auto switches =
      std::max<std::int64_t>(static_cast<std::int64_t>(network.switches.size()), 1);
  return std::min(all, std::min(paths, counts.packets) * 2 * kHopsOfPacket * (all / switches));
}

}  // namespace

Bytes memory_for_packets(const Scenario& scenario, bool joins_planes, Progress& progress) {
  const Schedule& schedule = scenario.schedule;
  const Network& network = scenario.forwarding.fabric.networks[scenario.forwarding.network];
  const PacketCounts counts = count_packets(scenario, network, progress);
  const auto streams = static_cast<std::int64_t>(schedule.streams);
  const std::int64_t transfers = schedule.connections / (joins_planes ? network.planes : 1);
  // The last acknowledgements of one wave are still due when the next begins.
  const auto waves = static_cast<std::int64_t>(
      schedule.wave_size == 0 ? 1 : divide_up(schedule.streams, schedule.wave_size));
  const std::int64_t under_way =
      std::min(transfers, 2 * transfers / std::max<std::int64_t>(waves, 1));
  const bool is_planned = scenario.balancer.choice == LoadBalancer::Choice::planned;
  const std::int64_t ways = 2 * schedule.connections;
  const std::int64_t planned_paths = is_planned ? ways * scenario.paths_per_connection : 0;
  const bool takes_any_path =
      !is_planned && scenario.balancer.choice != LoadBalancer::Choice::hashed;
  const std::int64_t ports =
      counts.nic_ports +
      switch_ports_reached(network, counts,
                           takes_any_path ? counts.packets : std::max(ways, planned_paths));
  const std::int64_t held = std::min(counts.packets * kHopsOfPacket, ports * kPacketsHeldByPort);
  return total_of({
      room_to_grow<PacketTransfer>(transfers),
      room_for<TransferReport, ReceivingEnd, TransferEvent, TransferEvent>(transfers),
      room_for<SendingEnd>(under_way),
      {under_way * kBytesBesideSender},
      room_to_grow<PacketWay, WayEnds>(ways),
      room_to_grow<std::uint32_t, std::array<std::uint16_t, kHopsOfPacket>>(planned_paths),
      Timetable::memory_for(streams, 0),
      room_for<Seconds, Seconds, Seconds>(streams),
      room_for<NodePort, PortBacklog>(ports),
      {ports * kBytesBesidePort},
      room_for<RingQueue<std::uint64_t>>(counts.nic_ports * kPriorities),
      room_for<Arrival>(held),
      room_for<Tick, void*, std::array<std::vector<Arrival>, 2>>(
          (network.switches.size() + network.nics.size()) * 2),
      scenario.packets->options.records
          ? SeriesRecorder::memory_for(ports,
                                       counts.packets / std::max<std::int64_t>(counts.nic_ports, 1))
          : Bytes{},
  });
}

}  // namespace railfab
