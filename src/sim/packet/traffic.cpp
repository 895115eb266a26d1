#include "sim/packet/traffic.h"

#include <fmt/core.h>

#include <cmath>

#include "core/random.h"
#include "plan/routing/pinned.h"
#include "plan/routing/port_ranges.h"
#include "sim/framing.h"
#include "sim/packet/packet_memory.h"

namespace railfab {
namespace {

// About an hour's work.
constexpr std::int64_t kMostTransfers = 1 << 22;
constexpr std::int64_t kMostPackets = UINT32_MAX / 2;
// As many as the flow engine draws.
constexpr int kSprayedWaypoints = 16;

void require_few(std::int64_t count, std::int64_t most, std::string_view what) {
  if (count > most) {
    throw InputError(
        {.code = "limit",
         .cause = fmt::format("this workload has over {}, which is the packet engine's limit",
                              counted(most, what)),
         .fix = "use a smaller --size, fewer servers with --hosts, or --engine flow"});
  }
}

class TrafficReader {
 public:
  TrafficReader(const Scenario& scenario, const NodeWiring& wiring, bool joins_planes,
                PacketTraffic& traffic)
      : scenario_(scenario),
        wiring_(wiring),
        fabric_(wiring.fabric),
        framing_(wiring.network),
        joins_planes_(joins_planes),
        traffic_(traffic) {
    const auto wrapping = scenario.balancer.wrapping;
    traffic.payload_bytes = framing_.payload().count;
    if (wrapping != LoadBalancer::Wrapping::cells) {
      traffic.tunnel_bytes =
          static_cast<std::uint8_t>(beyond_payload(framing_.between_switches(wrapping)) -
                                    beyond_payload(framing_.at_hosts(wrapping)));
    }
  }

  void add(const Stream& stream) {
    for (std::span<const Connection> left = stream.connections; !left.empty();) {
      std::size_t planes = 1;
      while (joins_planes_ && planes < left.size() &&
             is_other_plane(left[planes - 1], left[planes])) {
        ++planes;
      }
      add_transfer(stream, left.first(planes));
      left = left.subspan(planes);
    }
    ++stream_;
  }

 private:
  std::uint16_t beyond_payload(double per_byte) const {
    return static_cast<std::uint16_t>(
        std::lround((per_byte - 1) * static_cast<double>(traffic_.payload_bytes)));
  }
  NodeId nic_of(LinkId link) const { return wiring_.port_of(upward(link)).node; }
  DeviceId leaf_of(LinkId link) const { return fabric_.links[link].b.device; }

  bool sprays() const {
    const auto choice = scenario_.balancer.choice;
    return choice == LoadBalancer::Choice::sprayed || choice == LoadBalancer::Choice::probed ||
           scenario_.sprays_over_paths;
  }

  bool is_other_plane(const Connection& last, const Connection& next) const {
    return next.queue_pair == last.queue_pair && next.from > last.from &&
           nic_of(next.from) == nic_of(last.from) && nic_of(next.to) == nic_of(last.to);
  }

  void add_transfer(const Stream& stream, std::span<const Connection> planes) {
    const Connection& first = planes.front();
    const double load = first.load * static_cast<double>(planes.size());
    const double packets = std::max(
        std::ceil(std::round(stream.bytes * load) / static_cast<double>(traffic_.payload_bytes)),
        1.0);
    traffic_.packets += static_cast<std::int64_t>(std::min(packets, 2.0 * kMostPackets));
    require_few(traffic_.packets, kMostPackets, "packet");
    const auto index = static_cast<std::uint32_t>(traffic_.transfers.size());
    auto& sent = traffic_.sent_by[nic_of(first.from)];
    auto& received = traffic_.received_by[nic_of(first.to)];
    const std::size_t wave_size = scenario_.schedule.wave_size;
    const bool crosses = leaf_of(first.from) != leaf_of(first.to);
    traffic_.transfers.push_back(
        {.bytes = std::llround(stream.bytes * load),
         .packets = static_cast<std::uint32_t>(packets),
         .stream = stream_,
         .wave = static_cast<std::uint32_t>(wave_size == 0 ? 0 : stream_ / wave_size),
         .first_way = static_cast<std::uint32_t>(traffic_.ways.size()),
         .sending_nic = nic_of(first.from),
         .receiving_nic = nic_of(first.to),
         .sender = static_cast<std::uint32_t>(sent.size()),
         .receiver = static_cast<std::uint32_t>(received.size()),
         .header_bytes = beyond_payload(crosses ? framing_.at_hosts(scenario_.balancer.wrapping)
                                                : framing_.bare()),
         .planes = static_cast<std::uint8_t>(planes.size()),
         .traffic_class = stream.traffic_class,
         .most_rate = stream.most_rate * load});
    sent.push_back(index);
    received.push_back(index);
    for (const Connection& plane : planes) {
      const FiveTuple tuple = add_way(plane.from, plane.to, plane.queue_pair);
      add_planned_paths(plane, tuple);
      add_way(plane.to, plane.from, plane.queue_pair);
      add_paths_back(plane);
      measure_latency(plane, tuple);
    }
  }

  FiveTuple add_way(LinkId from, LinkId to, std::uint32_t queue_pair) {
    const FiveTuple tuple = roce_tuple(scenario_.addresses, scenario_.forwarding.network, from, to,
                                       queue_pair, scenario_.launch);
    PacketWay way{.digest = tuple_digest(tuple),
                  .exit = wiring_.port_of(downward(to)),
                  .first_waypoint = static_cast<std::uint32_t>(traffic_.waypoints.size()),
                  .transfer = static_cast<std::uint32_t>(traffic_.transfers.size() - 1),
                  .first_port = wiring_.port_of(upward(from)).port};
    for (int i = 0; wiring_.network.valiant && i < (sprays() ? kSprayedWaypoints : 1); ++i) {
      if (const auto via =
              scenario_.forwarding.waypoint(leaf_of(from), leaf_of(to), way.digest + i)) {
        traffic_.waypoints.push_back(wiring_.node_of(*via));
        ++way.waypoints;
      }
    }
    traffic_.ways.push_back(way);
    traffic_.ends.push_back({from, to, tuple.source_port});
    return tuple;
  }

  void add_path(std::span<const ArcId> path) {
    PacketWay& way = traffic_.ways.back();
    if (way.paths++ == 0) {
      way.first_path = static_cast<std::uint32_t>(traffic_.is_path_broken.size());
    }
    for (const ArcId arc : path) {
      traffic_.path_ports.push_back(wiring_.port_of(arc).port);
    }
    traffic_.path_ends.push_back(static_cast<std::uint32_t>(traffic_.path_ports.size()));
    traffic_.is_path_broken.push_back(false);
  }

  void add_planned_paths(const Connection& plane, const FiveTuple& tuple) {
    const auto choice = scenario_.balancer.choice;
    const bool crosses = leaf_of(plane.from) != leaf_of(plane.to);
    if (crosses && choice == LoadBalancer::Choice::pinned) {
      pinned_path(scenario_.forwarding, leaf_of(plane.from), plane.to, path_);
      add_path(path_);
    }
    const int count = scenario_.paths_per_connection;
    for (int member = 0; crosses && choice == LoadBalancer::Choice::planned && member < count;
         ++member) {
      if (scenario_.sprays_over_paths || member == range_of_port(tuple.source_port, count)) {
        add_path((*scenario_.paths)[next_planned_ + member]);
      }
    }
    next_planned_ += count;
  }

  // Replies retrace a planned path, so that they are as evenly spread as the data.
  void add_paths_back(const Connection& plane) {
    const auto out = static_cast<std::uint32_t>(traffic_.ways.size() - 2);
    for (std::uint32_t member = 0; member < traffic_.ways[out].paths; ++member) {
      if (scenario_.balancer.choice == LoadBalancer::Choice::pinned) {
        pinned_path(scenario_.forwarding, leaf_of(plane.to), plane.from, path_);
      } else {
        path_ = traffic_.arcs_of_path(wiring_, out, traffic_.ways[out].first_path + member);
        std::ranges::reverse(path_);
        std::ranges::transform(path_, path_.begin(), reversed);
      }
      add_path(path_);
    }
  }

  void measure_latency(const Connection& plane, const FiveTuple& tuple) {
    hash_path(scenario_.forwarding, leaf_of(plane.from), leaf_of(plane.to), tuple, path_);
    Tick latency = wiring_.delay(upward(plane.from)) + wiring_.delay(downward(plane.to));
    for (const ArcId arc : path_) {
      latency += wiring_.delay(arc);
    }
    PacketTransfer& transfer = traffic_.transfers.back();
    const Tick serialising = WireSpeed(fabric_.links[plane.to].speed).time(traffic_.payload_bytes);
    transfer.line_rate += fabric_.links[plane.from].speed.bytes_per_second();
    // A switchless server knows its own links, and does not flood the one that a queue pair takes.
    if (!path_.empty() && fabric_.is_internal(plane.from) && !sprays()) {
      const double payload_share = 1 / framing_.between_switches(scenario_.balancer.wrapping);
      transfer.most_rate = std::min(
          transfer.most_rate, fabric_.speed(path_.front()).bytes_per_second() * payload_share);
    }
    transfer.latency = latency - wiring_.nic_latency();
    transfer.round_trip = std::max(transfer.round_trip, 2 * latency + serialising);
    traffic_.round_trip = std::max(traffic_.round_trip, transfer.round_trip);
    traffic_.most_switches = std::max(traffic_.most_switches, static_cast<int>(path_.size()) + 1);
  }

  const Scenario& scenario_;
  const NodeWiring& wiring_;
  const Fabric& fabric_;
  const Framing framing_;
  const bool joins_planes_;
  PacketTraffic& traffic_;
  std::uint32_t stream_ = 0;

  std::size_t next_planned_ = 0;
  Path path_;
};

}  // namespace

PacketTraffic::PacketTraffic(const Scenario& scenario, const NodeWiring& wiring, bool joins_planes,
                             Progress& progress)
    : sent_by(wiring.node_count()), received_by(wiring.node_count()) {
  require_few(scenario.schedule.connections, kMostTransfers, "queue pair");
  scenario.memory.require(memory_for_packets(scenario, joins_planes, progress),
                          fmt::format("use --engine flow, or {}", kSimulateLess));
  TrafficReader reader(scenario, wiring, joins_planes, *this);
  scenario.schedule.for_each(progress, [&](const Stream& stream) { reader.add(stream); });
}

Path PacketTraffic::arcs_of_path(const NodeWiring& wiring, std::uint32_t way,
                                 std::uint32_t path) const {
  Path arcs;
  DeviceId at = wiring.fabric.links[ends[way].from].b.device;
  for (const std::uint16_t port : ports_of_path(path)) {
    arcs.push_back(wiring.fabric.arcs_from(at)[port]);
    at = wiring.fabric.head(arcs.back()).device;
  }
  return arcs;
}

}  // namespace railfab
