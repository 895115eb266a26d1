#include "plan/config/prometheus_ports.h"

#include <fmt/format.h>

#include "model/fabric/naming.h"
#include "model/physical/cable_name.h"

namespace railfab {
namespace {

constexpr auto kJoiningLabels = std::to_array<Named<Reporter>>({
    {"as_rdma", Reporter::rdma_port},
    {"as_rdma", Reporter::roce_port},
    {"as_rdma", Reporter::ib_port},
    {"as_interface", Reporter::host_interface},
    {"as_switch_port", Reporter::switch_port},
    {"as_switch_port", Reporter::switch_queue},
    {"as_netdev", Reporter::linux_switch_port},
    {"as_ib_port", Reporter::ib_switch_port},
    {"as_session", Reporter::session},
});

int rail_of_link(const Fabric& fabric, const Link& link) {
  return fabric.is_host(link.a.device) ? link.a.port : fabric.devices[link.a.device].rail;
}

int plane_of_link(const Fabric& fabric, const Link& link) {
  return std::max(fabric.devices[link.a.device].plane, fabric.devices[link.b.device].plane);
}

std::string_view facing_of(const Fabric& fabric, ArcId arc) {
  if (fabric.rises(arc)) {
    return "up";
  }
  return fabric.rises(reversed(arc)) ? "down" : "across";
}

std::string_view lossless_by(const Plans& plans, NetworkId network) {
  if (plans.fabric.networks[network].technology == Technology::infiniband) {
    return "credits";
  }
  return plans.qos.network(network).has_pfc ? "pfc" : "no";
}

class PortSeriesWriter {
 public:
  explicit PortSeriesWriter(const Plans& plans)
      : plans_(plans), fabric_(plans.fabric), keys_(fabric_), design_(design_label(fabric_)) {}

  void add(DeviceId device) {
    const bool has_queues = !fabric_.is_host(device) &&
                            plans_.qos.network(fabric_.devices[device].network).is_configured;
    const SwitchBuffer buffer = has_queues ? plans_.qos.buffer(device) : SwitchBuffer{};
    for (const ArcId arc : fabric_.arcs_from(device)) {
      if (fabric_.is_internal(link_of(arc))) {
        continue;
      }
      LabelSet labels{{"design", design_},
                      {"device", chassis_name(device)},
                      {"port", printable(port_name(fabric_, arc))}};
      const std::string port = promql_labels(labels);
      speeds_ += fmt::format("railfab_port_design_speed_bytes{} {}\n", port,
                             fabric_.speed(arc).bits_per_second / 8);
      if (has_queues) {
        const Bytes limit = std::max(plans_.qos.ecn(fabric_.speed(arc)).kmax,
                                     plans_.qos.threshold(buffer, buffer.ports));
        limits_ += fmt::format("railfab_port_queue_limit_bytes{} {}\n", port, limit.count);
      }
      add_place(labels, arc);
      add_exported_names(labels, arc);
      info_ += fmt::format("railfab_port_info{} 1\n", promql_labels(labels));
    }
  }

  std::string text() const {
    return "# Written by railfab.\n" +
           family("railfab_port_info", "Where the port is, and what exporters call it.", info_) +
           family("railfab_port_design_speed_bytes", "Its planned speed, a second.", speeds_) +
           family("railfab_port_queue_limit_bytes",
                  "The larger of ECN's Kmax and its share of a full buffer.", limits_);
  }

 private:
  static std::string family(std::string_view name, std::string_view help, const std::string& rows) {
    return rows.empty() ? ""
                        : fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n{2}", name, help, rows);
  }

  std::string chassis_name(DeviceId device) const {
    return printable(fabric_.devices[fabric_.chassis(device)].name);
  }

  void add_place(LabelSet& labels, ArcId arc) const {
    const Plant& plant = plans_.plant;
    const LinkId link = link_of(arc);
    const DeviceId device = fabric_.tail(arc).device;
    labels.insert({
        {"network", fabric_.networks[fabric_.network_of(link)].name},
        {"role", printable(fabric_.devices[device].role)},
        {"tier", std::to_string(fabric_.devices[device].tier)},
        {"facing", std::string(facing_of(fabric_, arc))},
        {"peer", chassis_name(fabric_.head(arc).device)},
        {"peer_port", printable(port_name(fabric_, reversed(arc)))},
        {"rack", plant.racks[plant.mounts[device].rack].name},
        {"cable", printable(cable_name(fabric_, plant, plant.cables[plant.cable_of[link]]))},
        {"lossless", std::string(lossless_by(plans_, fabric_.network_of(link)))},
    });
    for (const auto& [name, number] :
         {std::pair("rail", rail_of_link(fabric_, fabric_.links[link])),
          std::pair("plane", plane_of_link(fabric_, fabric_.links[link]))}) {
      if (number != kNoLabel) {
        labels[name] = std::to_string(number);
      }
    }
  }

  void add_exported_names(LabelSet& labels, ArcId arc) const {
    labels["as_device"] = keys_.of(labels["device"]);
    for (const auto& [label, reporter] : kJoiningLabels) {
      if (is_reported(fabric_, reporter, arc)) {
        labels[std::string(label)] =
            printable(exported_port(plans_.spec, fabric_, plans_.addresses, reporter, arc));
      }
    }
  }

  const Plans& plans_;
  const Fabric& fabric_;
  DeviceKeys keys_;
  std::string design_;
  std::string info_;
  std::string speeds_;
  std::string limits_;
};

}  // namespace

std::string_view joining_label(Reporter reporter) { return row_of(kJoiningLabels, reporter).name; }

// Plain, since Grafana would expand a `$`.
std::string design_label(const Fabric& fabric) {
  return fabric.name.empty() ? "cluster" : plain_name(fabric.name);
}

std::string render_port_series(const Plans& plans, Progress& progress) {
  PortSeriesWriter writer(plans);
  for (const DeviceId device : plans.fabric.devices.ids()) {
    progress.check();
    writer.add(device);
  }
  return writer.text();
}

}  // namespace railfab
