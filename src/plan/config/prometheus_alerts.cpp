// docs/watch.md gives the reason for each threshold.
#include <fmt/format.h>

#include "plan/config/fault_limits.h"
#include "plan/config/prometheus_ports.h"
#include "plan/config/prometheus_rules.h"
#include "plan/routing/load_balancer.h"

namespace railfab {
namespace {

// A port that is stopped for this share of the time waits more than it may send.
constexpr double kMostlyStopped = 0.5;
// Of a link's speed: above any traffic but a job's.
constexpr double kLeastJobLoad = 0.01;
// Of a link's speed: one more flow like those on it would fill it.
constexpr double kHalfFull = 0.5;
// Of the mean of its equals.
constexpr double kUnevenShare = 0.5;

constexpr std::string_view kDeviceInAlert = "{{ $labels.device }}";

std::string of_port(std::string_view what) {
  return fmt::format("{}:{} {}", kDeviceInAlert, "{{ $labels.port }}", what) +
         " (peer {{ $labels.peer }}:{{ $labels.peer_port }})";
}

std::string of_gpu(std::string_view what) {
  return fmt::format("{} GPU {} {}", kDeviceInAlert, "{{ $labels.gpu }}", what);
}

std::vector<AlertRule> link_alerts() {
  return {
      {"RailfabLinkDown", "railfab:port:up == 0", "2m", "critical", of_port("is down"),
       "Reseat or replace the cable of the `cable` label, and check the peer."},
      {"RailfabLinkSlow", "railfab:port_lost_speed:bytes > 0 unless railfab:port:up == 0", "5m",
       "warning", of_port("runs below its design's speed"),
       "Check the speed and breakout at both ends, then the cable."},
      // `increase` extrapolates, so one flap reads as a little over 1.
      {"RailfabLinkFlapping",
       "railfab:port_flaps:increase15m > 1.5 or changes(railfab:port:up[15m]) > 2", "0m", "warning",
       of_port("went down twice or more in 15 minutes"), "Clean or replace the cable and modules."},
      {"RailfabLinkErrors",
       fmt::format("railfab:port_errors:rate5m > railfab:port_design_speed:bytes * 8 * {}",
                   kWorstBitErrorRatio),
       "10m", "warning", of_port("gets {{ $value | humanize }} errors a second"),
       "Clean or replace the cable and modules."},
      {"RailfabSessionDown", "railfab:session:up == 0", "2m", "critical",
       of_port("has no BGP session"), "Run `show bgp neighbors` at both ends."},
      {"RailfabCapacityBelowDesign", "railfab:uplink_capacity:ratio < 1", "10m", "warning",
       std::string(kDeviceInAlert) +
           " has {{ $value | humanizePercentage }} of its design's bandwidth into the "
           "{{ $labels.network }} network",
       "Repair its links that are down or slow."},
  };
}

std::vector<AlertRule> congestion_alerts() {
  const std::string storm = fmt::format(
      "railfab:port_pausing_seconds:rate5m > {0}\nor railfab:port_paused_seconds:rate5m > {1}\n"
      "or railfab:port_waited_bytes:rate5m / railfab:port_design_speed:bytes > {1}\n"
      "or railfab:port_pauses_received:rate5m * {2} / railfab:port_design_speed:bytes > 1\n"
      "or railfab:port_pauses_sent:rate5m * {2} / railfab:port_design_speed:bytes > 1",
      kLongPausing, kMostlyStopped, kMostBytesInPause);
  return {
      {"RailfabPauseStorm", storm, "5m", "critical", of_port("is held up by pauses"),
       "Find the NIC that pauses its switch, and check its PCIe link and firmware."},
      {"RailfabLosslessDrops",
       R"(railfab:port_class_drops:rate5m{lossless="pfc"} > 0)"
       "\nor "
       R"(railfab:port_drops:rate5m{lossless="credits"} > 0 unless railfab:port:up == 0)",
       "0m", "critical", of_port("drops packets of a lossless class"),
       "Compare the port's PFC and headroom with qos.json; under InfiniBand, look for a stalled "
       "peer."},
      {"RailfabQueueWatermark", "railfab:port_watermark:bytes > railfab:port_queue_limit:bytes",
       "10m", "warning", of_port("queues up to {{ $value | humanize1024 }}B"),
       "Check that ECN is on at this port and that the senders react to it."},
  };
}

// Of a queue that stands at twice Kmin, kept well inside the curve.
double high_marking_share(const EcnCurve& curve) {
  const double along =
      static_cast<double>(curve.kmin.count) /
      static_cast<double>(std::max<std::int64_t>(curve.kmax.count - curve.kmin.count, 1));
  return curve.pmax * std::clamp(along, 0.1, 0.5);
}

std::vector<AlertRule> ecn_alerts(const Plans& plans) {
  const Network& backend = plans.fabric.networks[kBackend];
  if (!plans.qos.network(kBackend).is_configured) {
    return {};
  }
  const EcnCurve curve = plans.qos.ecn(backend.nic_speed / backend.links_per_nic);
  const Seconds between_rises = plans.qos.policy().dcqcn.increase_period;
  return {
      {"RailfabEcnMarks",
       fmt::format("railfab:port_ecn_marks:rate5m / (railfab:port_received_packets:rate5m > 0) > "
                   "{:.3g}",
                   high_marking_share(curve)),
       "15m", "warning", of_port("gets ECN marks on {{ $value | humanizePercentage }} of packets"),
       "Look for flows that collide on the way to it, or for incast."},
      {"RailfabCnpRate",
       fmt::format("railfab:port_cnps:rate5m > {:.0f}", 1 / between_rises.count()), "15m",
       "warning", of_port("is slowed by {{ $value | humanize }} CNPs a second"),
       "Look for flows that collide on the way from it, or for incast."},
  };
}

AlertRule uneven_alert(std::string_view name, std::string_view part) {
  return {name,
          fmt::format("railfab:{0}_utilization:ratio / on (design) group_left () "
                      "(avg by (design) (railfab:{0}_utilization:ratio) > {1}) < {2}",
                      part, kLeastJobLoad, kUnevenShare),
          "30m",
          "warning",
          fmt::format("{0} {{{{ $labels.{0} }}}} carries {1} of the mean", part,
                      "{{ $value | humanizePercentage }}"),
          "Check that the jobs use every NIC (NCCL_IB_HCA), and that its switches route."};
}

AlertRule uneven_uplinks_alert(const Network& backend) {
  const auto over_uplinks = [](std::string_view operation) {
    return fmt::format(
        "{} by (design, network, device, rack) (railfab:port_utilization:ratio{} unless "
        "railfab:port:up == 0)",
        operation, R"({network="backend",facing="up",tier!="0"})");
  };
  // Whole flows leave some links idle by chance, which matters only once another fills up.
  const bool sprays =
      load_balancer(backend.load_balancing.value).choice == LoadBalancer::Choice::sprayed;
  return {"RailfabUplinksUneven",
          fmt::format("{} / {} < {}\nand {} > {}", over_uplinks("min"), over_uplinks("avg"),
                      kUnevenShare, over_uplinks(sprays ? "avg" : "max"),
                      sprays ? kLeastJobLoad : kHalfFull),
          "30m",
          "warning",
          std::string(kDeviceInAlert) +
              " has an uplink that carries {{ $value | humanizePercentage }} of the mean",
          "Check that routes use every uplink, then the hash and the queue pairs per connection."};
}

std::vector<AlertRule> balance_alerts(const Network& backend) {
  std::vector<AlertRule> alerts{uneven_uplinks_alert(backend)};
  if (backend.nics_per_server > 1) {
    alerts.push_back(uneven_alert("RailfabRailsUneven", "rail"));
  }
  if (backend.planes > 1) {
    alerts.push_back(uneven_alert("RailfabPlanesUneven", "plane"));
  }
  return alerts;
}

// PromQL has no operators on bits.
std::string any_bit_of(std::string_view series, unsigned mask) {
  std::string tests;
  for (unsigned bit = 1; bit <= mask; bit *= 2) {
    if ((mask & bit) != 0) {
      tests += fmt::format("floor({} / {}) % 2 == 1\nor ", series, bit);
    }
  }
  return tests;
}

std::vector<AlertRule> gpu_alerts() {
  return {
      {"RailfabGpuThrottled",
       any_bit_of("railfab:gpu_clock_reasons:mask", kSlowdownClockReasons) +
           "railfab:gpu_hot_seconds:rate5m > 0",
       "10m", "warning", of_gpu("is slowed by heat or a power brake"),
       "Check its cooling and the server's power supplies."},
      // The gauge keeps the last Xid for good, so only a change is news.
      {"RailfabGpuXid",
       fmt::format("(railfab:gpu_xid:last > 0 != {}\nunless railfab:gpu_xid:last == "
                   "railfab:gpu_xid:last offset 15m)"
                   "\nand railfab:gpu_clock:hertz offset 15m",
                   fmt::join(kApplicationXids, " != ")),
       "0m", "warning", of_gpu("reported Xid {{ $value }}"),
       "Look the number up in NVIDIA's Xid catalogue."},
      {"RailfabNvlinkErrors", "railfab:gpu_nvlink_errors:rate5m > 0", "15m", "warning",
       of_gpu("has NVLink errors"), "Run `nvidia-smi nvlink -e` there."},
  };
}

// Without these, a wrong name would silence the others unseen.
std::vector<AlertRule> coverage_alerts() {
  return {
      {"RailfabPortLabelsMissing", "absent(railfab:port:info)", "10m", "warning",
       "Prometheus has no railfab_port_info, so no other alert of this design can fire",
       "Serve ports.prom through node_exporter's textfile collector."},
      {"RailfabDeviceSilent",
       R"(count by (design, device, rack) (railfab:port:info{network="backend",as_rdma!=""})"
       R"( or railfab:port:info{network="backend",as_switch_port!=""})"
       R"( or railfab:port:info{network="backend",as_ib_port!=""}))"
       "\nunless on (device) railfab:port:up",
       "10m", "warning", std::string(kDeviceInAlert) + " reports none of its ports",
       "Check its exporter, and the names in the spec's `monitoring` and `hosts` sections."},
  };
}

}  // namespace

std::vector<AlertRule> alert_rules(const Plans& plans) {
  std::vector<AlertRule> rules;
  for (const auto& group :
       {link_alerts(), congestion_alerts(), ecn_alerts(plans),
        balance_alerts(plans.fabric.networks[kBackend]), gpu_alerts(), coverage_alerts()}) {
    for (AlertRule rule : group) {
      rule.expression = within_design(plans.fabric, rule.expression);
      rules.push_back(std::move(rule));
    }
  }
  return rules;
}

}  // namespace railfab
