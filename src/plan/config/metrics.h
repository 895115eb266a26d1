// The one table of what a cluster in service reports to Prometheus. The rules that `render` writes
// and the queries of `diagnose` both come from it, with the spec's `monitoring` section laid over.
//
// A Signal is one metric of one exporter. Its Measure says what it means, so that most code need
// not know the exporter. docs/watch.md names each exporter's version and flags.
#pragma once
#include <span>

#include "plan/addressing/address_plan.h"

namespace railfab {

enum class Signal : std::uint8_t {
  nic_sent_bytes,
  nic_received_bytes,
  nic_sent_packets,
  nic_received_packets,
  nic_state,
  nic_speed,
  nic_sequence_errors,
  nic_timeouts,

  roce_flaps,
  roce_errors,
  roce_drops,
  roce_paused_time,
  roce_pausing_time,
  roce_ecn_marks,
  roce_cnps,

  ib_flaps,
  ib_errors,
  ib_symbol_errors,
  ib_drops,
  ib_wait,

  switch_sent_bytes,
  switch_received_bytes,
  switch_up,
  switch_speed,
  switch_errors,
  switch_drops,
  switch_pauses_received,
  switch_pauses_sent,
  queue_drops,
  queue_watermark,

  linux_switch_sent_bytes,
  linux_switch_received_bytes,
  linux_switch_up,
  linux_switch_speed,
  linux_switch_flaps,
  linux_switch_errors,
  linux_switch_drops,

  ib_switch_sent_bytes,
  ib_switch_received_bytes,
  ib_switch_speed,
  ib_switch_flaps,
  ib_switch_errors,
  ib_switch_drops,
  ib_switch_wait,

  session_state,

  gpu_clock,
  gpu_utilization,
  gpu_clock_reasons,
  gpu_thermal_time,
  gpu_power_time,
  gpu_xid,
  nvlink_crc_errors,
  nvlink_replays,
  nvlink_recoveries,
};

/// What a signal means once it is multiplied by its scale.
enum class Measure : std::uint8_t {
  sent_bytes,
  received_bytes,
  sent_packets,
  received_packets,
  /// The link is up while the value is the row's `up_value`.
  link_state,
  /// Bytes a second. An InfiniBand switch has no series for a port that is down.
  speed,
  /// Times that the link went down.
  flaps,
  /// Damaged packets or symbols that arrived.
  errors,
  /// Packets, of any class.
  drops,
  /// Packets of the collectives' priority.
  class_drops,
  /// Seconds for which the peer paused this port, and this port its peer.
  paused_time,
  pausing_time,
  /// Frames.
  pauses_received,
  pauses_sent,
  /// InfiniBand's pause: the bytes that a port could have sent while it waited for credits.
  waited_bytes,
  /// Marked packets that arrived.
  ecn_marks,
  /// CNPs that slowed this sender.
  cnps,
  /// NAKs and timeouts after which this sender sent again.
  retransmits,
  /// Bytes.
  watermark,
  /// Established while the value is the row's `up_value`.
  session_state,
  /// Hertz, of the SMs.
  clock,
  /// From 0 to 1.
  utilization,
  /// A mask of the `k...ClockReason` bits, among others.
  clock_reasons,
  /// Seconds.
  throttled_time,
  /// The last Xid's number, or 0. The number is a label too, so each starts a series of its own.
  xid,
  nvlink_errors,
};

/// From DCGM's dcgm_fields.h. A busy GPU is often at its power cap, and that is no fault.
constexpr unsigned kIdleClockReason = 0x1;
constexpr unsigned kPowerCapClockReason = 0x4;
/// HW_SLOWDOWN, SW_THERMAL, HW_THERMAL and HW_POWER_BRAKE.
constexpr unsigned kSlowdownClockReasons = 0x8 | 0x20 | 0x40 | 0x80;

/// Who has a signal, which decides the labels that name it.
enum class Reporter : std::uint8_t {
  /// A backend NIC's port, by its RDMA device: any, under RoCE, and under InfiniBand.
  rdma_port,
  roce_port,
  ib_port,
  /// An Ethernet NIC's port, by its interface.
  host_interface,
  /// Of any Ethernet switch.
  switch_port,
  switch_queue,
  /// Of an Ethernet switch that does not run SONiC, whose interfaces count only the CPU's packets.
  linux_switch_port,
  ib_switch_port,
  /// The BGP session of an Ethernet switch's port.
  session,
  gpu,
};

enum class SignalKind : std::uint8_t { counter, gauge };

struct SignalRow {
  Signal value;
  /// Its key under `monitoring.metrics`.
  std::string_view name;
  Reporter reporter;
  Measure measure;
  SignalKind kind;
  /// `{priority}`, here and in `match`, stands for a traffic class's.
  std::string_view metric;
  /// As `label=value,label=value`.
  std::string_view match;
  double scale = 1;
  double up_value = 1;
};

/// In the order of the enum. Where a port has two exporters' signals of one measure, the earlier
/// reporter's is the better.
std::span<const SignalRow> signal_rows();
const SignalRow& signal_row(Signal signal);

/// A signal as one site's Prometheus has it.
struct Metric {
  std::string name;
  /// With the spec's own.
  LabelSet match;
  double scale = 1;
  /// Holds the server or switch, often as `gpu001.example.org:9100`.
  std::string device_label;
  /// Their values, joined by '/', are what `exported_port` gives; for a GPU, its index.
  std::vector<std::string> port_labels;
  /// What to multiply by for `device_label`, where the exporter keeps it in another series.
  std::string device_join;

  /// As `node_infiniband_state_id{cluster="a"}`.
  std::string selector() const;
  /// The selector's series, with their name and `device_label`.
  std::string query() const;
};

/// For the collectives' priority, unless another is given. Throws InputError if the `monitoring`
/// section has a key that is not known.
Metric metric_of(const Spec& spec, Signal signal, std::optional<int> priority = {});

/// Whether the port at an arc's tail has that reporter's signals. No port has a GPU's.
bool is_reported(const Fabric& fabric, Reporter reporter, ArcId arc);

/// The reporter's name for such a port: `mlx5_0/1`, `ens1np0`, `Ethernet8`, `swp2`, an InfiniBand
/// switch's `2`, or a session's interface or far address. Without `hosts.rdma_devices`, the devices
/// are taken to be `mlx5_0` and up.
std::string exported_port(const Spec& spec, const Fabric& fabric, const AddressPlan& addresses,
                          Reporter reporter, ArcId arc);

/// Cuts a device's name and a `device_label`'s value to the same text: no TCP port, and no more of
/// the domain than tells the fabric's devices apart.
class DeviceKeys {
 public:
  explicit DeviceKeys(const Fabric& fabric);

  std::string of(std::string_view name) const;
  /// The same for PromQL's `label_replace`, as its first group.
  std::string pattern() const;

 private:
  int parts_ = 1;
};

/// A string of PromQL, which is also a label's value in the exposition format.
std::string promql_string(std::string_view text);
/// As `{a="1",b="2"}`, or nothing for no labels.
std::string promql_labels(const LabelSet& labels);

}  // namespace railfab
