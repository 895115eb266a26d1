// Recording rules put the exporters' series under the design's labels and in base units. Alerts
// and the dashboard read only those, so they hold no exporter's name and none of the user's text.
#pragma once
#include "plan/config/plans.h"

namespace railfab {

struct RecordingRule {
  std::string name;
  std::string expression;
};

struct AlertRule {
  std::string_view name;
  std::string expression;
  /// How long the expression must hold.
  std::string_view patience;
  std::string_view severity;
  /// A template of Prometheus.
  std::string summary;
  std::string_view fix;
};

/// In the order of their use.
std::vector<RecordingRule> recording_rules(const Plans& plans);
std::vector<AlertRule> alert_rules(const Plans& plans);
/// Grafana's JSON model.
std::string render_dashboard(const Fabric& fabric);

/// Keeps each `railfab:` series of an expression to this design.
std::string within_design(const Fabric& fabric, std::string_view expression);

}  // namespace railfab
