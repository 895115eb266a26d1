#include "front/report/packet_series.h"

#include <cmath>
#include <map>

#include "front/report/packet_files.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

constexpr std::size_t kMostPlottedPoints = 200;
constexpr std::size_t kMostPlottedQueues = 4;
constexpr std::size_t kMostPlottedPauses = 8;

/// The samples that end each plotted step.
std::vector<std::size_t> plotted_samples(std::size_t samples) {
  const std::size_t points = std::min(samples, kMostPlottedPoints);
  std::vector<std::size_t> ends;
  for (std::size_t point = 1; point <= points; ++point) {
    ends.push_back(point * samples / points - 1);
  }
  return ends;
}

Json plotted_queues(const Fabric& fabric, const PacketReport& report,
                    const std::vector<std::size_t>& ends) {
  Json queues = Json::array();
  for (const PortSeries* series : telling_series(report, kMostPlottedQueues)) {
    if (std::ranges::max(series->queued_bytes) == 0) {
      continue;
    }
    Json& queue = queues.emplace_back(port_json(fabric, series->port));
    std::size_t first = 0;
    for (const std::size_t last : ends) {
      queue["queued_bytes"].push_back(
          std::ranges::max(std::span(series->queued_bytes).subspan(first, last + 1 - first)));
      first = last + 1;
    }
  }
  return queues;
}

/// Pauses of several priorities add up, to at most 1.
double paused_share(const std::vector<PauseSpan>& pauses, Duration from, Duration to) {
  Duration paused{};
  for (const PauseSpan& pause : pauses) {
    paused += std::max(std::min(pause.to, to) - std::max(pause.from, from), Duration{});
  }
  return to > from ? std::min(Seconds{paused} / Seconds{to - from}, 1.0) : 0;
}

Json plotted_pauses(const Fabric& fabric, const PacketReport& report,
                    const std::vector<std::size_t>& ends) {
  std::map<ArcId, std::vector<PauseSpan>> of_port;
  for (const PauseSpan& pause : report.pauses) {
    of_port[pause.queue.port].push_back(pause);
  }
  auto ports = report.ports;
  std::erase_if(ports, [&](const auto& port) { return !of_port.contains(port.first); });
  std::ranges::stable_sort(ports, std::greater{},
                           [](const auto& port) { return port.second.paused; });
  Json pauses = Json::array();
  for (const auto& port : std::span(ports).first(std::min(ports.size(), kMostPlottedPauses))) {
    Json& row = pauses.emplace_back(port_json(fabric, port.first));
    Duration from{};
    for (const std::size_t last : ends) {
      const double share = paused_share(of_port[port.first], from, report.sample_times[last]);
      row["paused_share"].push_back(json_number(std::round(share * 1000) / 1000));
      from = report.sample_times[last];
    }
  }
  return pauses;
}

}  // namespace

Json port_json(const Fabric& fabric, ArcId arc) {
  return {{"device", fabric.devices[fabric.chassis(fabric.tail(arc).device)].name},
          {"port", port_name(fabric, arc)},
          {"peer", fabric.devices[fabric.chassis(fabric.head(arc).device)].name}};
}

Json packet_series_json(const Fabric& fabric, const PacketReport& report) {
  const std::vector<std::size_t> ends = plotted_samples(report.sample_times.size());
  Json times = Json::array();
  for (const std::size_t last : ends) {
    times.push_back(json_number(Microseconds{report.sample_times[last]}.count()));
  }
  return {{"time_us", times},
          {"queues", plotted_queues(fabric, report, ends)},
          {"pauses", plotted_pauses(fabric, report, ends)}};
}

}  // namespace railfab
