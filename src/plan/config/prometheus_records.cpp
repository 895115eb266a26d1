#include <fmt/format.h>

#include <set>

#include "plan/config/fault_limits.h"
#include "plan/config/prometheus_ports.h"
#include "plan/config/prometheus_rules.h"

namespace railfab {
namespace {

struct RecordedMeasure {
  Measure measure;
  std::string_view name;
  /// Over the signals and priorities of one port or GPU.
  std::string_view combine = "sum";
  /// For a counter. Five minutes hold two samples at any scrape interval up to two.
  std::string_view window = "rate({}[5m])";
};

constexpr auto kRecordedMeasures = std::to_array<RecordedMeasure>({
    {Measure::sent_bytes, "railfab:port_sent_bytes:rate5m"},
    {Measure::received_bytes, "railfab:port_received_bytes:rate5m"},
    {Measure::received_packets, "railfab:port_received_packets:rate5m"},
    {Measure::speed, "railfab:port_speed:bytes"},
    {Measure::link_state, "railfab:port:up"},
    {Measure::flaps, "railfab:port_flaps:increase15m", "sum", "increase({}[15m])"},
    {Measure::errors, "railfab:port_errors:rate5m"},
    {Measure::drops, "railfab:port_drops:rate5m"},
    {Measure::class_drops, "railfab:port_class_drops:rate5m"},
    {Measure::paused_time, "railfab:port_paused_seconds:rate5m", "max"},
    {Measure::pausing_time, "railfab:port_pausing_seconds:rate5m", "max"},
    {Measure::pauses_received, "railfab:port_pauses_received:rate5m"},
    {Measure::pauses_sent, "railfab:port_pauses_sent:rate5m"},
    {Measure::waited_bytes, "railfab:port_waited_bytes:rate5m"},
    {Measure::ecn_marks, "railfab:port_ecn_marks:rate5m"},
    {Measure::cnps, "railfab:port_cnps:rate5m"},
    {Measure::retransmits, "railfab:port_retransmits:rate5m"},
    {Measure::watermark, "railfab:port_watermark:bytes", "max"},
    {Measure::session_state, "railfab:session:up"},
    {Measure::clock, "railfab:gpu_clock:hertz"},
    {Measure::clock_reasons, "railfab:gpu_clock_reasons:mask"},
    {Measure::throttled_time, "railfab:gpu_hot_seconds:rate5m"},
    {Measure::xid, "railfab:gpu_xid:last"},
    {Measure::nvlink_errors, "railfab:gpu_nvlink_errors:rate5m"},
});

// A down port of an InfiniBand switch has no series, while the switch's other ports have.
constexpr std::string_view kIbSwitchPortsUp =
    R"(railfab:port_speed:bytes{lossless="credits",tier!="0"} > bool 0)"
    "\nor\n"
    R"((0 * railfab:port_design_speed:bytes{lossless="credits",tier!="0"})"
    " and on (device) railfab:port_speed:bytes)";

// The step to the next lower rate is 20% or more, and coding takes at most 3% (FDR).
const std::string kLostBytes = fmt::format(
    "(railfab:port_design_speed:bytes and railfab:port:up == 0)\nor\n"
    "railfab:port_design_speed:bytes"
    " - (railfab:port_speed:bytes > 0 < {} * railfab:port_design_speed:bytes)\nor\n"
    "0 * railfab:port:up",
    kSlowLinkShare);

const auto kDerivedRecords = std::to_array<Named<std::string_view>>({
    {"railfab:port_utilization:ratio",
     "railfab:port_sent_bytes:rate5m / railfab:port_design_speed:bytes"},
    {"railfab:port_lost_speed:bytes", kLostBytes},
    {"railfab:uplink_capacity:ratio",
     "1 - sum by (design, network, device, rack) (railfab:port_lost_speed:bytes{facing!=\"down\"})"
     " / sum by (design, network, device, rack)"
     " (railfab:port_design_speed:bytes{facing!=\"down\"})"},
    {"railfab:rail_utilization:ratio",
     R"(avg by (design, rail) (railfab:port_utilization:ratio{network="backend",tier="0"}))"},
    {"railfab:plane_utilization:ratio",
     R"(avg by (design, plane) (railfab:port_utilization:ratio{network="backend",tier="0"}))"},
});

std::set<Reporter> reporters_in(const Fabric& fabric) {
  std::set<Reporter> known;
  for (const SignalRow& row : signal_rows()) {
    known.insert(row.reporter);
  }
  std::set<Reporter> present{Reporter::gpu};
  for (const LinkId link : fabric.links.ids()) {
    for (const Reporter reporter : known) {
      if (is_reported(fabric, reporter, upward(link)) ||
          is_reported(fabric, reporter, downward(link))) {
        present.insert(reporter);
      }
    }
  }
  return present;
}

// The collectives' and every lossless one.
std::set<int> watched_priorities(const Plans& plans) {
  std::set<int> priorities{plans.qos.policy().of(TrafficClass::collective).priority};
  for (const NetworkId network : plans.fabric.networks.ids()) {
    for (const int priority : plans.qos.network(network).lossless_priorities()) {
      priorities.insert(priority);
    }
  }
  return priorities;
}

class RecordWriter {
 public:
  explicit RecordWriter(const Plans& plans)
      : plans_(plans),
        reporters_(reporters_in(plans.fabric)),
        priorities_(watched_priorities(plans)),
        device_pattern_(promql_string(DeviceKeys(plans.fabric).pattern())) {}

  /// Empty if nothing in this fabric has the measure.
  std::string expression(const RecordedMeasure& recorded) const {
    std::vector<std::string> sources;
    for (const Reporter reporter : reporters_) {
      if (const std::string values = values_of(recorded, reporter); !values.empty()) {
        sources.push_back(with_design_labels(values, reporter));
      }
    }
    if (recorded.measure == Measure::link_state && reporters_.contains(Reporter::ib_switch_port)) {
      sources.push_back(within_design(plans_.fabric, kIbSwitchPortsUp));
    }
    return fmt::format("{}", fmt::join(sources, "\nor\n"));
  }

 private:
  static std::string_view port_label(Reporter reporter) {
    return reporter == Reporter::gpu ? "gpu" : joining_label(reporter);
  }

  static std::string value_of(const RecordedMeasure& recorded, const SignalRow& row,
                              const Metric& metric) {
    std::string value = metric.selector();
    if (row.kind == SignalKind::counter) {
      value = fmt::format(fmt::runtime(recorded.window), value);
    }
    // NaN would spoil a whole rail's mean, and pass for a state.
    value = fmt::format("({} >= 0)", value);
    if (row.measure == Measure::link_state || row.measure == Measure::session_state) {
      value = fmt::format("({} == bool {})", value, row.up_value);
    }
    if (!metric.device_join.empty()) {
      value += ' ' + metric.device_join;
    }
    return metric.scale == 1 ? value : fmt::format("{} * {}", value, metric.scale);
  }

  // `max` leaves one series for a port, however many jobs scrape it.
  std::string keyed(const std::string& value, const Metric& metric, Reporter reporter) const {
    return fmt::format(
        R"(max by (as_device, {0}) (label_replace(label_join({1}, "{0}", "/", "{2}"), )"
        R"("as_device", "$1", "{3}", {4})))",
        port_label(reporter), value, fmt::join(metric.port_labels, "\", \""), metric.device_label,
        device_pattern_);
  }

  std::string values_of(const RecordedMeasure& recorded, Reporter reporter) const {
    std::set<std::string> terms;
    for (const SignalRow& row : signal_rows()) {
      // A busy GPU is at its power cap most of the time.
      if (row.measure == recorded.measure && row.reporter == reporter &&
          row.value != Signal::gpu_power_time) {
        for (const int priority : priorities_) {
          const Metric metric = metric_of(plans_.spec, row.value, priority);
          terms.insert(keyed(value_of(recorded, row, metric), metric, reporter));
        }
      }
    }
    if (terms.size() <= 1) {
      return terms.empty() ? "" : *terms.begin();
    }
    // Unlike `+`, this does without a term that an exporter lacks.
    std::vector<std::string> apart;
    apart.reserve(terms.size());
    for (const std::string& term : terms) {
      apart.push_back(
          fmt::format(R"(label_replace({}, "term", "{}", "", ""))", term, apart.size()));
    }
    return fmt::format("{} without (term) ({})", recorded.combine, fmt::join(apart, "\n  or "));
  }

  std::string with_design_labels(const std::string& values, Reporter reporter) const {
    if (reporter == Reporter::gpu) {
      return fmt::format(
          "max by (design, device, rack, gpu) (\n  {}\n  * on (as_device) group_left (design, "
          "device, rack) topk by (as_device) (1, {}))",
          values, within_design(plans_.fabric, "railfab:port:info"));
    }
    const std::string_view label = port_label(reporter);
    return fmt::format(
        "max by ({}) (\n  {}\n  * on (as_device, {}) group_right () {})", kPortLabels, values,
        label, within_design(plans_.fabric, fmt::format("railfab:port:info{{{}!=\"\"}}", label)));
  }

  const Plans& plans_;
  std::set<Reporter> reporters_;
  std::set<int> priorities_;
  std::string device_pattern_;
};

// They shed the labels that the scrape of ports.prom added.
std::vector<RecordingRule> design_records(const Fabric& fabric) {
  const std::string design = promql_labels({{"design", design_label(fabric)}});
  std::set<std::string_view> joining;
  for (const SignalRow& row : signal_rows()) {
    if (row.reporter != Reporter::gpu) {
      joining.insert(joining_label(row.reporter));
    }
  }
  const auto labelled = [&](std::string_view metric) {
    return fmt::format(
        "max by ({}) (max by (device, port) ({}{}) * on (device, port) group_right () {})",
        kPortLabels, metric, design, within_design(fabric, "railfab:port:info"));
  };
  return {{"railfab:port:info", fmt::format("max by ({}, as_device, {}) (railfab_port_info{})",
                                            kPortLabels, fmt::join(joining, ", "), design)},
          {"railfab:port_design_speed:bytes", labelled("railfab_port_design_speed_bytes")},
          {"railfab:port_queue_limit:bytes", labelled("railfab_port_queue_limit_bytes")}};
}

}  // namespace

std::string within_design(const Fabric& fabric, std::string_view expression) {
  const std::string matcher = "{design=" + promql_string(design_label(fabric));
  std::string text;
  for (std::size_t start = 0; (start = expression.find("railfab:")) != std::string_view::npos;) {
    const std::size_t end =
        std::min(expression.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:", start),
                 expression.size());
    const bool has_matchers = expression.substr(end).starts_with('{');
    text += fmt::format("{}{}{}", expression.substr(0, end), matcher, has_matchers ? ',' : '}');
    expression.remove_prefix(end + (has_matchers ? 1 : 0));
  }
  return text.append(expression);
}

std::vector<RecordingRule> recording_rules(const Plans& plans) {
  std::vector<RecordingRule> rules = design_records(plans.fabric);
  const RecordWriter writer(plans);
  for (const RecordedMeasure& recorded : kRecordedMeasures) {
    if (std::string expression = writer.expression(recorded); !expression.empty()) {
      rules.push_back({std::string(recorded.name), std::move(expression)});
    }
  }
  for (const auto& [name, expression] : kDerivedRecords) {
    rules.push_back({std::string(name), within_design(plans.fabric, expression)});
  }
  return rules;
}

}  // namespace railfab
