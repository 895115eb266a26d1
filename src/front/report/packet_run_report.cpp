#include "front/report/packet_run_report.h"

#include <fmt/format.h>

#include "front/report/counters_report.h"
#include "front/report/packet_series.h"
#include "front/report/prediction_report.h"
#include "front/report/table.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

constexpr std::size_t kMostPortsShown = 8;
constexpr std::size_t kMostTroublesShown = 4;

Json instant_json(Duration time) { return json_number(Microseconds{time}.count()); }
std::string instant_text(Duration time) {
  return fmt::format("{:.1f} us", Microseconds{time}.count());
}

std::optional<Spread> queue_pair_times(const PacketReport& report) {
  std::vector<Seconds> times;
  for (const TransferReport& transfer : report.transfers) {
    if (transfer.end == TransferEnd::delivered) {
      times.emplace_back(transfer.finish - transfer.start.value_or(Duration{}));
    }
  }
  return times.empty() ? std::nullopt : std::optional(spread_of(std::move(times)));
}

std::vector<TransferReport> those_that_gave_up(const PacketReport& report) {
  std::vector<TransferReport> found;
  std::ranges::copy_if(
      report.transfers, std::back_inserter(found),
      [](const TransferReport& transfer) { return transfer.end == TransferEnd::gave_up; });
  return found;
}

std::pair<Bytes, Bytes> delivered_of_all(const PacketReport& report) {
  std::pair<Bytes, Bytes> sums;
  for (const TransferReport& transfer : report.transfers) {
    sums.first.count += transfer.delivered.count;
    sums.second.count += transfer.size.count;
  }
  return sums;
}

Json queue_json(const Fabric& fabric, const PausedQueue& queue) {
  Json json = port_json(fabric, queue.port);
  json["priority"] = queue.priority;
  return json;
}

std::string troubled_ports_text(const Fabric& fabric, const PacketReport& report) {
  const auto trouble = [](const auto& entry) {
    const PortCounters& port = entry.second;
    return std::tuple(port.drops + port.trims, port.ecn_marks, port.paused, port.pfc_pauses);
  };
  auto ports = report.ports;
  std::erase_if(ports,
                [&](const auto& entry) { return trouble(entry) == decltype(trouble(entry)){}; });
  if (ports.empty()) {
    return "";
  }
  std::ranges::stable_sort(ports, std::greater<>{}, trouble);
  std::vector<Row> rows{{"port", "to", "drops", "trims", "marks", "pauses sent", "paused (us)",
                         "deepest queue (KiB)"}};
  for (const auto& [arc, port] : std::span(ports).first(std::min(ports.size(), kMostPortsShown))) {
    rows.push_back({printable(device_and_port(fabric, arc)),
                    printable(fabric.devices[fabric.head(arc).device].name),
                    with_commas(port.drops), with_commas(port.trims), with_commas(port.ecn_marks),
                    with_commas(port.pfc_pauses),
                    fmt::format("{:.1f}", Microseconds{port.paused}.count()),
                    with_commas(port.deepest_queue.count / 1024)});
  }
  return '\n' + format_table("llrrrrrr", rows) +
         (ports.size() > kMostPortsShown
              ? fmt::format(
                    "... and {} more; --json lists them all.\n",
                    with_commas(std::ssize(ports) - static_cast<std::int64_t>(kMostPortsShown)))
              : "");
}

template <class Item, class Describe>
std::string first_few(const std::vector<Item>& items, Describe describe) {
  std::string text;
  for (const Item& item : std::span(items).first(std::min(items.size(), kMostTroublesShown))) {
    text += "  " + printable(describe(item)) + '\n';
  }
  return text + (items.size() > kMostTroublesShown ? "  ...\n" : "");
}

std::string troubles_text(const Fabric& fabric, const PacketReport& report) {
  const auto queue_text = [&](const PausedQueue& queue) {
    return fmt::format("{}, priority {}", device_and_port(fabric, queue.port), queue.priority);
  };
  std::string text;
  if (report.deadlock) {
    text += fmt::format(
        "\nDeadlock at {}. Each queue waits for the next, and the last for the first:\n",
        instant_text(report.deadlock->at));
    for (const PausedQueue& queue : report.deadlock->cycle) {
      text += "  " + printable(queue_text(queue)) + '\n';
    }
  }
  if (!report.storms.empty()) {
    text += fmt::format("\nThe PFC watchdog dropped the packets of {}:\n",
                        counted(std::ssize(report.storms), "queue")) +
            first_few(report.storms, [&](const PauseStorm& storm) {
              return queue_text(storm.queue) + ", from " + instant_text(storm.at);
            });
  }
  if (const auto lost = those_that_gave_up(report); !lost.empty()) {
    text += fmt::format("\n{} gave up after 30 s without progress:\n",
                        counted(std::ssize(lost), "queue pair")) +
            first_few(lost, [&](const TransferReport& transfer) {
              return fmt::format("{} -> {}, with {} of {} bytes delivered",
                                 device_and_port(fabric, upward(transfer.from)),
                                 device_and_port(fabric, upward(transfer.to)),
                                 with_commas(transfer.delivered.count),
                                 with_commas(transfer.size.count));
            });
  }
  if (report.was_interrupted) {
    const auto [delivered, wanted] = delivered_of_all(report);
    text += fmt::format("\nInterrupted at {}, with {} of {} bytes delivered.\n",
                        instant_text(report.simulated), with_commas(delivered.count),
                        with_commas(wanted.count));
  }
  return text;
}

}  // namespace

Json packet_run_json(const Fabric& fabric, const PacketReport& report, bool has_flows) {
  const auto [delivered, wanted] = delivered_of_all(report);
  Json json{{"transport", row_of(kTransports, report.transport).name},
            {"congestion_control", row_of(kCongestionControls, report.congestion_control).name},
            {"complete", report.is_complete()},
            {"interrupted", report.was_interrupted},
            {"simulated_us", instant_json(report.simulated)},
            {"round_trip_us", instant_json(report.round_trip)},
            {"bytes", wanted.count},
            {"delivered_bytes", delivered.count},
            {"over_queue_pairs", nullptr},
            {"deadlock", nullptr},
            {"gave_up", Json::array()},
            {"pause_storms", Json::array()},
            {"ports", Json::array()}};
  if (const auto times = queue_pair_times(report)) {
    json["over_queue_pairs"] = spread_json(*times);
  }
  if (report.deadlock) {
    json["deadlock"]["at_us"] = instant_json(report.deadlock->at);
    for (const PausedQueue& queue : report.deadlock->cycle) {
      json["deadlock"]["cycle"].push_back(queue_json(fabric, queue));
    }
  }
  for (const TransferReport& transfer : those_that_gave_up(report)) {
    json["gave_up"].push_back({{"from", device_and_port(fabric, upward(transfer.from))},
                               {"to", device_and_port(fabric, upward(transfer.to))},
                               {"flow", has_flows ? Json(transfer.stream) : Json()},
                               {"at_us", instant_json(transfer.finish)},
                               {"bytes", transfer.size.count},
                               {"delivered_bytes", transfer.delivered.count}});
  }
  for (const auto& [queue, at] : report.storms) {
    json["pause_storms"].emplace_back(queue_json(fabric, queue))["at_us"] = instant_json(at);
  }
  for (const auto& [arc, counters] : report.ports) {
    Json& port = json["ports"].emplace_back(port_json(fabric, arc));
    port["wire_bytes"] = counters.bytes;
    port.update(counters_json(counters));
  }
  if (!report.sample_times.empty()) {
    json["series"] = packet_series_json(fabric, report);
  }
  return json;
}

std::string packet_run_text(const Fabric& fabric, const PacketReport& report) {
  return '\n' + counters_text(report) + troubled_ports_text(fabric, report) +
         troubles_text(fabric, report);
}

std::string format_unfinished(const Fabric& fabric, const PacketReport& report, Format format) {
  if (format == Format::text) {
    return "The jobs did not finish.\n" + packet_run_text(fabric, report);
  }
  const Json result{{"time_us", nullptr}, {"counters", counters_json(report.totals)}};
  return document(
      {{"results", Json::array({result})}, {"packet_run", packet_run_json(fabric, report, false)}});
}

std::string format_packet_run(const Fabric& fabric, const Prediction& prediction, Format format) {
  const PacketReport& report = *prediction.results.back().packets;
  if (format == Format::json) {
    Json json = prediction_json(prediction);
    json["packet_run"] = packet_run_json(fabric, report, !prediction.flows.empty());
    return document(json);
  }
  const auto times = queue_pair_times(report);
  return format_prediction(prediction, format) +
         (times && prediction.flows.empty()
              ? spread_line("Time from start to finish over queue pairs", *times)
              : "") +
         as_comments(packet_run_text(fabric, report));
}

}  // namespace railfab
