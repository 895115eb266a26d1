#include "plan/config/metrics.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"
#include "plan/config/opensm_subnets.h"
#include "plan/config/switch_routing.h"

namespace railfab {
namespace {

constexpr SignalKind kCounter = SignalKind::counter;
constexpr SignalKind kGauge = SignalKind::gauge;
// InfiniBand's PortState.
constexpr double kActivePortState = 4;
// On Quantum chips, by "Congestion Assessment on InfiniBand Links" in ibdiagnet's manual.
constexpr double kBytesPerWaitTick = 8;

constexpr auto kSignalRows = std::to_array<SignalRow>({
    // node_exporter's infiniband collector, which reads RoCE ports too.
    {Signal::nic_sent_bytes, "nic_sent_bytes", Reporter::rdma_port, Measure::sent_bytes, kCounter,
     "node_infiniband_port_data_transmitted_bytes_total"},
    {Signal::nic_received_bytes, "nic_received_bytes", Reporter::rdma_port, Measure::received_bytes,
     kCounter, "node_infiniband_port_data_received_bytes_total"},
    {Signal::nic_sent_packets, "nic_sent_packets", Reporter::rdma_port, Measure::sent_packets,
     kCounter, "node_infiniband_port_packets_transmitted_total"},
    {Signal::nic_received_packets, "nic_received_packets", Reporter::rdma_port,
     Measure::received_packets, kCounter, "node_infiniband_port_packets_received_total"},
    {Signal::nic_state, "nic_state", Reporter::rdma_port, Measure::link_state, kGauge,
     "node_infiniband_state_id", "", 1, kActivePortState},
    {Signal::nic_speed, "nic_speed", Reporter::rdma_port, Measure::speed, kGauge,
     "node_infiniband_rate_bytes_per_second"},
    {Signal::nic_sequence_errors, "nic_sequence_errors", Reporter::rdma_port, Measure::retransmits,
     kCounter, "node_infiniband_packet_sequence_errors_total"},
    {Signal::nic_timeouts, "nic_timeouts", Reporter::rdma_port, Measure::retransmits, kCounter,
     "node_infiniband_local_ack_timeout_errors_total"},
    // Its netclass and ethtool collectors. The latter spells out mlx5's rx and tx.
    {Signal::roce_flaps, "roce_flaps", Reporter::host_interface, Measure::flaps, kCounter,
     "node_network_carrier_down_changes_total"},
    {Signal::roce_errors, "roce_errors", Reporter::host_interface, Measure::errors, kCounter,
     "node_ethtool_received_crc_errors_phy"},
    {Signal::roce_drops, "roce_drops", Reporter::host_interface, Measure::class_drops, kCounter,
     "node_ethtool_received_prio{priority}_discards"},
    {Signal::roce_paused_time, "roce_paused_time", Reporter::host_interface, Measure::paused_time,
     kCounter, "node_ethtool_received_prio{priority}_pause_duration", "", 1e-6},
    {Signal::roce_pausing_time, "roce_pausing_time", Reporter::host_interface,
     Measure::pausing_time, kCounter, "node_ethtool_transmitted_prio{priority}_pause_duration", "",
     1e-6},
    {Signal::roce_ecn_marks, "roce_ecn_marks", Reporter::roce_port, Measure::ecn_marks, kCounter,
     "node_infiniband_np_ecn_marked_roce_packets_received_total"},
    {Signal::roce_cnps, "roce_cnps", Reporter::roce_port, Measure::cnps, kCounter,
     "node_infiniband_rp_cnp_packets_handled_total"},
    {Signal::ib_flaps, "ib_flaps", Reporter::ib_port, Measure::flaps, kCounter,
     "node_infiniband_link_downed_total"},
    {Signal::ib_errors, "ib_errors", Reporter::ib_port, Measure::errors, kCounter,
     "node_infiniband_port_errors_received_total"},
    {Signal::ib_symbol_errors, "ib_symbol_errors", Reporter::ib_port, Measure::errors, kCounter,
     "node_infiniband_symbol_error_total"},
    {Signal::ib_drops, "ib_drops", Reporter::ib_port, Measure::drops, kCounter,
     "node_infiniband_port_discards_transmitted_total"},
    {Signal::ib_wait, "ib_wait", Reporter::ib_port, Measure::waited_bytes, kCounter,
     "node_infiniband_port_transmit_wait_total", "", kBytesPerWaitTick},
    // vinted/sonic-exporter.
    {Signal::switch_sent_bytes, "switch_sent_bytes", Reporter::switch_port, Measure::sent_bytes,
     kCounter, "sonic_interface_transmit_bytes_total"},
    {Signal::switch_received_bytes, "switch_received_bytes", Reporter::switch_port,
     Measure::received_bytes, kCounter, "sonic_interface_receive_bytes_total"},
    {Signal::switch_up, "switch_up", Reporter::switch_port, Measure::link_state, kGauge,
     "sonic_interface_operational_status"},
    {Signal::switch_speed, "switch_speed", Reporter::switch_port, Measure::speed, kGauge,
     "sonic_interface_speed_bytes"},
    {Signal::switch_errors, "switch_errors", Reporter::switch_port, Measure::errors, kCounter,
     "sonic_interface_receive_errs_total", "type=error"},
    {Signal::switch_drops, "switch_drops", Reporter::switch_port, Measure::drops, kCounter,
     "sonic_interface_receive_errs_total", "type=discard"},
    {Signal::switch_pauses_received, "switch_pauses_received", Reporter::switch_port,
     Measure::pauses_received, kCounter, "sonic_interface_receive_errs_total", "type=pause"},
    {Signal::switch_pauses_sent, "switch_pauses_sent", Reporter::switch_port, Measure::pauses_sent,
     kCounter, "sonic_interface_transmit_errs_total", "type=pause"},
    {Signal::queue_drops, "queue_drops", Reporter::switch_queue, Measure::class_drops, kCounter,
     "sonic_queue_dropped_packets_total", "queue={priority}"},
    {Signal::queue_watermark, "queue_watermark", Reporter::switch_queue, Measure::watermark, kGauge,
     "sonic_queue_watermark_bytes_total", "queue={priority},type=periodic,watermark=shared"},
    // node_exporter on the switch. A flap changes the carrier twice.
    {Signal::linux_switch_sent_bytes, "linux_switch_sent_bytes", Reporter::linux_switch_port,
     Measure::sent_bytes, kCounter, "node_network_transmit_bytes_total"},
    {Signal::linux_switch_received_bytes, "linux_switch_received_bytes",
     Reporter::linux_switch_port, Measure::received_bytes, kCounter,
     "node_network_receive_bytes_total"},
    {Signal::linux_switch_up, "linux_switch_up", Reporter::linux_switch_port, Measure::link_state,
     kGauge, "node_network_up"},
    {Signal::linux_switch_speed, "linux_switch_speed", Reporter::linux_switch_port, Measure::speed,
     kGauge, "node_network_speed_bytes"},
    {Signal::linux_switch_flaps, "linux_switch_flaps", Reporter::linux_switch_port, Measure::flaps,
     kCounter, "node_network_carrier_changes_total", "", 0.5},
    {Signal::linux_switch_errors, "linux_switch_errors", Reporter::linux_switch_port,
     Measure::errors, kCounter, "node_network_receive_errs_total"},
    {Signal::linux_switch_drops, "linux_switch_drops", Reporter::linux_switch_port, Measure::drops,
     kCounter, "node_network_transmit_drop_total"},
    // treydock/infiniband_exporter.
    {Signal::ib_switch_sent_bytes, "ib_switch_sent_bytes", Reporter::ib_switch_port,
     Measure::sent_bytes, kCounter, "infiniband_switch_port_transmit_data_bytes_total"},
    {Signal::ib_switch_received_bytes, "ib_switch_received_bytes", Reporter::ib_switch_port,
     Measure::received_bytes, kCounter, "infiniband_switch_port_receive_data_bytes_total"},
    {Signal::ib_switch_speed, "ib_switch_speed", Reporter::ib_switch_port, Measure::speed, kGauge,
     "infiniband_switch_port_rate_bytes_per_second"},
    {Signal::ib_switch_flaps, "ib_switch_flaps", Reporter::ib_switch_port, Measure::flaps, kCounter,
     "infiniband_switch_port_link_downed_total"},
    {Signal::ib_switch_errors, "ib_switch_errors", Reporter::ib_switch_port, Measure::errors,
     kCounter, "infiniband_switch_port_receive_errors_total"},
    {Signal::ib_switch_drops, "ib_switch_drops", Reporter::ib_switch_port, Measure::drops, kCounter,
     "infiniband_switch_port_transmit_discards_total"},
    {Signal::ib_switch_wait, "ib_switch_wait", Reporter::ib_switch_port, Measure::waited_bytes,
     kCounter, "infiniband_switch_port_transmit_wait_total", "", kBytesPerWaitTick},
    // tynany/frr_exporter.
    {Signal::session_state, "session_state", Reporter::session, Measure::session_state, kGauge,
     "frr_bgp_peer_state"},
    // NVIDIA/dcgm-exporter.
    {Signal::gpu_clock, "gpu_clock", Reporter::gpu, Measure::clock, kGauge, "DCGM_FI_DEV_SM_CLOCK",
     "", 1e6},
    {Signal::gpu_utilization, "gpu_utilization", Reporter::gpu, Measure::utilization, kGauge,
     "DCGM_FI_DEV_GPU_UTIL", "", 0.01},
    {Signal::gpu_clock_reasons, "gpu_clock_reasons", Reporter::gpu, Measure::clock_reasons, kGauge,
     "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"},
    {Signal::gpu_thermal_time, "gpu_thermal_time", Reporter::gpu, Measure::throttled_time, kCounter,
     "DCGM_FI_DEV_THERMAL_VIOLATION", "", 1e-9},
    {Signal::gpu_power_time, "gpu_power_time", Reporter::gpu, Measure::throttled_time, kCounter,
     "DCGM_FI_DEV_POWER_VIOLATION", "", 1e-9},
    {Signal::gpu_xid, "gpu_xid", Reporter::gpu, Measure::xid, kGauge, "DCGM_FI_DEV_XID_ERRORS"},
    {Signal::nvlink_crc_errors, "nvlink_crc_errors", Reporter::gpu, Measure::nvlink_errors,
     kCounter, "DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL"},
    {Signal::nvlink_replays, "nvlink_replays", Reporter::gpu, Measure::nvlink_errors, kCounter,
     "DCGM_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL"},
    {Signal::nvlink_recoveries, "nvlink_recoveries", Reporter::gpu, Measure::nvlink_errors,
     kCounter, "DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL"},
});

// The keys of `monitoring.labels`, each with the exporter's own label.
constexpr auto kUsualLabels = std::to_array<Named<std::string_view>>({
    {"host", "instance"},
    {"rdma_device", "device"},
    {"rdma_port", "port"},
    {"interface", "device"},
    {"switch", "instance"},
    {"switch_port", "device"},
    {"ib_switch", "switch"},
    {"ib_switch_port", "port"},
    {"session_peer", "peer"},
    {"gpu_host", "instance"},
    {"gpu", "gpu"},
});

// The device's, then the port's.
std::vector<std::string_view> label_keys_of(Reporter reporter) {
  switch (reporter) {
    case Reporter::rdma_port:
    case Reporter::roce_port:
    case Reporter::ib_port:
      return {"host", "rdma_device", "rdma_port"};
    case Reporter::host_interface:
      return {"host", "interface"};
    case Reporter::ib_switch_port:
      return {"ib_switch", "ib_switch_port"};
    case Reporter::session:
      return {"switch", "session_peer"};
    case Reporter::gpu:
      return {"gpu_host", "gpu"};
    default:
      return {"switch", "switch_port"};
  }
}

std::string site_label(const MonitoringSpec& monitoring, std::string_view key) {
  std::string name(std::ranges::find(kUsualLabels, key, &Named<std::string_view>::name)->value);
  for (const OwnLabel& own : monitoring.labels) {
    if (choose(own.key, "a key of monitoring.labels", kUsualLabels).name == key) {
      name = own.name;
    }
  }
  return name;
}

// The row with the spec's own name, labels and scale.
Metric site_metric(const MonitoringSpec& monitoring, const SignalRow& row) {
  Metric metric{.name = std::string(row.metric), .scale = row.scale};
  for (const std::string& pair : split(row.match, ',')) {
    if (const std::size_t mark = pair.find('='); mark != std::string::npos) {
      metric.match[pair.substr(0, mark)] = pair.substr(mark + 1);
    }
  }
  for (const OwnMetric& own : monitoring.metrics) {
    if (choose(own.signal, "a key of monitoring.metrics", kSignalRows).value == row.value) {
      metric.name = own.name.empty() ? metric.name : own.name;
      metric.match = own.match.value_or(metric.match);
      metric.scale = own.scale.value_or(metric.scale);
    }
  }
  return metric;
}

std::string exported_rdma_port(const Spec& spec, const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  if (const std::string device = host_rdma_device(spec, fabric, arc); !device.empty()) {
    const bool is_shared =
        std::ssize(spec.hosts.rdma_devices) == fabric.networks[kBackend].nics_per_server;
    return fmt::format("{}/{}", device, is_shared ? end.leg + 1 : 1);
  }
  // A link list may name the port by its device.
  if (const std::string listed = port_name(fabric, arc); listed.starts_with("mlx")) {
    return listed.find('/') == std::string::npos ? listed + "/1" : listed;
  }
  return fmt::format("mlx5_{}/1", end.port * end.legs + end.leg);
}

std::string exported_ib_port(const Fabric& fabric, ArcId arc) {
  const DeviceId device = fabric.tail(arc).device;
  return std::to_string(IbPortNumbers(fabric, {&device, 1}).at(arc));
}

std::string exported_session(const Fabric& fabric, const AddressPlan& addresses, ArcId arc) {
  if (!fabric.networks[fabric.network_of(link_of(arc))].settings.is_numbered) {
    return interface_name(fabric, arc);
  }
  const DualPrefix far = addresses.port_addresses(reversed(arc));
  return far.ipv4 ? to_text(far.ipv4->address) : to_text(far.ipv6.value_or(Ipv6Prefix{}).address);
}

}  // namespace

std::span<const SignalRow> signal_rows() { return kSignalRows; }

const SignalRow& signal_row(Signal signal) { return kSignalRows[static_cast<std::size_t>(signal)]; }

std::string Metric::selector() const { return name + promql_labels(match); }

std::string Metric::query() const {
  // A product has no name until it is given one.
  return device_join.empty() ? selector()
                             : fmt::format(R"(label_replace({} {}, "__name__", "{}", "", ""))",
                                           selector(), device_join, name);
}

Metric metric_of(const Spec& spec, Signal signal, std::optional<int> priority) {
  const MonitoringSpec& monitoring = spec.monitoring;
  const SignalRow& row = signal_row(signal);
  Metric metric = site_metric(monitoring, row);
  const std::string number =
      std::to_string(priority.value_or(spec.qos.of(TrafficClass::collective).priority));
  metric.name = replace_all(metric.name, "{priority}", number);
  for (auto& [label, value] : metric.match) {
    value = replace_all(value, "{priority}", number);
  }
  metric.match.insert(monitoring.match.begin(), monitoring.match.end());

  const std::vector<std::string_view> keys = label_keys_of(row.reporter);
  metric.device_label = site_label(monitoring, keys.front());
  for (const std::string_view key : std::span(keys).subspan(1)) {
    metric.port_labels.push_back(site_label(monitoring, key));
  }
  // That exporter's counters have only the GUID. `topk` is for a switch with two LIDs or scrapers.
  if (row.reporter == Reporter::ib_switch_port && metric.name == row.metric) {
    metric.device_join =
        fmt::format("* on (guid) group_left ({}) topk by (guid) (1, infiniband_switch_info{})",
                    metric.device_label, promql_labels(monitoring.match));
  }
  return metric;
}

bool is_reported(const Fabric& fabric, Reporter reporter, ArcId arc) {
  const NetworkId id = fabric.network_of(link_of(arc));
  const Network& network = fabric.networks[id];
  const DeviceId device = fabric.tail(arc).device;
  const bool is_ethernet = network.technology == Technology::ethernet;
  const bool on_switch = !fabric.is_host(device) && fabric.chassis(device) == device;
  const bool is_nic = fabric.is_host(device) && !fabric.is_internal(link_of(arc));
  const bool is_rdma = is_nic && id == kBackend && fabric.server_ids().contains(device);
  switch (reporter) {
    case Reporter::rdma_port:
      return is_rdma;
    case Reporter::roce_port:
      return is_rdma && is_ethernet;
    case Reporter::ib_port:
      return is_rdma && !is_ethernet;
    case Reporter::host_interface:
      return is_nic && is_ethernet;
    case Reporter::switch_port:
    case Reporter::switch_queue:
      return on_switch && is_ethernet;
    case Reporter::linux_switch_port:
      return on_switch && is_ethernet && network.settings.os.value != NetworkOs::sonic;
    case Reporter::ib_switch_port:
      return on_switch && !is_ethernet;
    case Reporter::session:
      return on_switch && is_ethernet && has_session(fabric, arc);
    default:
      return false;
  }
}

std::string exported_port(const Spec& spec, const Fabric& fabric, const AddressPlan& addresses,
                          Reporter reporter, ArcId arc) {
  switch (reporter) {
    case Reporter::rdma_port:
    case Reporter::roce_port:
    case Reporter::ib_port:
      return exported_rdma_port(spec, fabric, arc);
    case Reporter::host_interface:
      return linux_interface_name(spec, fabric, arc);
    case Reporter::linux_switch_port:
      return interface_name(fabric, arc);
    case Reporter::ib_switch_port:
      return exported_ib_port(fabric, arc);
    case Reporter::session:
      return exported_session(fabric, addresses, arc);
    default:
      return port_name(fabric, arc);
  }
}

DeviceKeys::DeviceKeys(const Fabric& fabric) {
  std::ptrdiff_t most_dots = 0;
  for (const Device& device : fabric.devices) {
    most_dots = std::max(most_dots, std::ranges::count(device.name, '.'));
  }
  const auto are_distinct = [&] {
    std::set<std::string> seen;
    return std::ranges::all_of(
        fabric.devices, [&](const Device& device) { return seen.insert(of(device.name)).second; });
  };
  while (parts_ <= most_dots && !are_distinct()) {
    ++parts_;
  }
}

std::string DeviceKeys::of(std::string_view name) const {
  const std::size_t colon = name.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && name[colon] == ':') {
    name = name.substr(0, colon);
  }
  int dots = 0;
  return {name.begin(),
          std::ranges::find_if(name, [&](char c) { return c == '.' && ++dots == parts_; })};
}

std::string DeviceKeys::pattern() const {
  const std::string earlier = parts_ == 1 ? "" : fmt::format("(?:[^.]*[.]){{0,{}}}", parts_ - 1);
  return fmt::format("({}[^.]*?)(?:[.].*|:[0-9]*)?", earlier);
}

std::string promql_string(std::string_view text) {
  std::string escaped = replace_all(std::string(text), "\\", "\\\\");
  return '"' + replace_all(replace_all(std::move(escaped), "\"", "\\\""), "\n", "\\n") + '"';
}

std::string promql_labels(const LabelSet& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text += fmt::format("{}{}={}", text.empty() ? '{' : ',', name, promql_string(value));
  }
  return text.empty() ? text : text + '}';
}

}  // namespace railfab
