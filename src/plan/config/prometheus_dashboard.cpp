#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/random.h"
#include "plan/config/prometheus_ports.h"
#include "plan/config/prometheus_rules.h"

namespace railfab {
namespace {

using GrafanaJson = nlohmann::ordered_json;

struct DashboardPanel {
  std::string_view title;
  /// As Grafana names it.
  std::string_view unit;
  std::string query;
  std::string_view legend;
};

// The chosen devices' worst few, so that a panel stays readable at any size.
DashboardPanel worst_ports(std::string_view title, std::string_view unit, std::string_view value) {
  return {
      title, unit,
      fmt::format(R"(topk(10, ({}) > 0 and on (device) railfab:port:info{{device=~"$device"}}))",
                  value),
      "{{device}}:{{port}} to {{peer}}"};
}

DashboardPanel worst_gpus(std::string_view title, std::string_view unit, std::string_view series,
                          std::string_view end = "topk") {
  return {title, unit, fmt::format(R"({}(10, {}{{device=~"$device"}} > 0))", end, series),
          "{{device}} GPU {{gpu}}"};
}

std::vector<DashboardPanel> dashboard_panels(const Fabric& fabric) {
  return {
      {"Firing alerts", "none",
       "count by (alertname) (ALERTS" +
           promql_labels({{"alertstate", "firing"}, {"design", design_label(fabric)}}) + ')',
       "{{alertname}}"},
      {"Least capacity against the design", "percentunit",
       R"(bottomk(10, railfab:uplink_capacity:ratio{device=~"$device"}))",
       "{{device}} {{network}}"},
      {"Ports down", "none", "sum by (network, role) (1 - railfab:port:up)",
       "{{network}} {{role}}"},
      {"Sessions down", "none", "sum by (network, role) (1 - railfab:session:up)",
       "{{network}} {{role}}"},
      {"Load by rail", "percentunit", "railfab:rail_utilization:ratio", "rail {{rail}}"},
      {"Load by plane", "percentunit", "railfab:plane_utilization:ratio", "plane {{plane}}"},
      {"Load by tier", "percentunit",
       "avg by (network, role, facing) (railfab:port_utilization:ratio)",
       "{{network}} {{role}} {{facing}}"},
      worst_ports("Busiest ports", "percentunit", "railfab:port_utilization:ratio"),
      worst_ports("Time paused, or without credits", "percentunit",
                  "railfab:port_paused_seconds:rate5m or railfab:port_waited_bytes:rate5m / "
                  "railfab:port_design_speed:bytes"),
      worst_ports("Time that a NIC pauses its switch", "percentunit",
                  "railfab:port_pausing_seconds:rate5m"),
      worst_ports("Pause frames into switches", "pps", "railfab:port_pauses_received:rate5m"),
      worst_ports("Queue watermarks", "bytes", "railfab:port_watermark:bytes"),
      worst_ports("Packets marked by ECN", "percentunit",
                  "railfab:port_ecn_marks:rate5m / (railfab:port_received_packets:rate5m > 0)"),
      worst_ports("CNPs handled", "pps", "railfab:port_cnps:rate5m"),
      worst_ports("Drops", "pps",
                  "railfab:port_class_drops:rate5m > 0 or railfab:port_drops:rate5m"),
      worst_ports("Retransmissions", "cps", "railfab:port_retransmits:rate5m"),
      worst_ports("Link errors", "cps", "railfab:port_errors:rate5m"),
      worst_ports("Flaps in 15 minutes", "none",
                  "railfab:port_flaps:increase15m or changes(railfab:port:up[15m]) / 2"),
      worst_gpus("Slowest GPU clocks", "hertz", "railfab:gpu_clock:hertz", "bottomk"),
      worst_gpus("Time throttled by heat", "percentunit", "railfab:gpu_hot_seconds:rate5m"),
      worst_gpus("Last Xid", "none", "railfab:gpu_xid:last"),
      worst_gpus("NVLink errors", "cps", "railfab:gpu_nvlink_errors:rate5m"),
  };
}

GrafanaJson chosen_datasource() { return {{"type", "prometheus"}, {"uid", "${datasource}"}}; }

// Two panels fill the 24 columns of Grafana's grid.
GrafanaJson panel_json(const Fabric& fabric, const DashboardPanel& panel, std::size_t place) {
  constexpr std::size_t kWidth = 12;
  constexpr std::size_t kHeight = 8;
  const GrafanaJson target{
      {"refId", "A"}, {"expr", within_design(fabric, panel.query)}, {"legendFormat", panel.legend}};
  return {{"id", place + 1},
          {"type", "timeseries"},
          {"title", panel.title},
          {"datasource", chosen_datasource()},
          {"gridPos",
           {{"x", place % 2 * kWidth}, {"y", place / 2 * kHeight}, {"w", kWidth}, {"h", kHeight}}},
          {"fieldConfig",
           {{"defaults", {{"unit", panel.unit}, {"min", 0}}}, {"overrides", GrafanaJson::array()}}},
          {"targets", GrafanaJson::array({target})}};
}

GrafanaJson dashboard_variables(const Fabric& fabric) {
  return {{{"name", "datasource"},
           {"label", "Prometheus"},
           {"type", "datasource"},
           {"query", "prometheus"}},
          {{"name", "device"},
           {"label", "Device"},
           {"type", "query"},
           {"datasource", chosen_datasource()},
           {"query", within_design(fabric, "label_values(railfab:port:info, device)")},
           {"refresh", 1},
           {"sort", 1},
           {"multi", true},
           {"includeAll", true},
           {"allValue", ".*"},
           {"current", {{"text", "All"}, {"value", "$__all"}}}}};
}

}  // namespace

std::string render_dashboard(const Fabric& fabric) {
  GrafanaJson panels = GrafanaJson::array();
  for (const DashboardPanel& panel : dashboard_panels(fabric)) {
    panels.push_back(panel_json(fabric, panel, panels.size()));
  }
  // A uid has at most 40 characters. It stays the same, so that an import replaces the last one.
  const GrafanaJson dashboard{
      {"uid", fmt::format("railfab-{:016x}", hash_name(design_label(fabric)))},
      {"title", "railfab: " + design_label(fabric)},
      {"tags", GrafanaJson::array({"railfab"})},
      {"schemaVersion", 36},
      {"graphTooltip", 1},
      {"refresh", "1m"},
      {"time", {{"from", "now-6h"}, {"to", "now"}}},
      {"templating", {{"list", dashboard_variables(fabric)}}},
      {"panels", panels}};
  return dashboard.dump(2) + '\n';
}

}  // namespace railfab
