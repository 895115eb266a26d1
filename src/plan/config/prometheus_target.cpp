#include <yaml-cpp/yaml.h>

#include "plan/config/host_network.h"
#include "plan/config/prometheus_ports.h"
#include "plan/config/prometheus_rules.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

void emit_rule(YAML::Emitter& yaml, const RecordingRule& rule) {
  yaml << YAML::BeginMap << "record" << rule.name << "expr" << YAML::Literal << rule.expression
       << YAML::EndMap;
}

void emit_rule(YAML::Emitter& yaml, const AlertRule& rule) {
  yaml << YAML::BeginMap << "alert" << std::string(rule.name) << "expr" << YAML::Literal
       << rule.expression << "for" << std::string(rule.patience);
  yaml << "labels" << YAML::BeginMap << "severity" << std::string(rule.severity) << YAML::EndMap;
  yaml << "annotations" << YAML::BeginMap << "summary" << rule.summary << "description"
       << std::string(rule.fix) << YAML::EndMap << YAML::EndMap;
}

// One group, since Prometheus evaluates a group's rules in order and for one instant.
std::string render_rule_file(const Plans& plans) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap << "groups" << YAML::BeginSeq << YAML::BeginMap << "name"
       << "railfab-" + design_label(plans.fabric) << "rules" << YAML::BeginSeq;
  for (const RecordingRule& rule : recording_rules(plans)) {
    emit_rule(yaml, rule);
  }
  for (const AlertRule& rule : alert_rules(plans)) {
    emit_rule(yaml, rule);
  }
  yaml << YAML::EndSeq << YAML::EndMap << YAML::EndSeq << YAML::EndMap;
  return "# Written by railfab. The rules need the series of ports.prom.\n" +
         std::string(yaml.c_str()) + '\n';
}

}  // namespace

std::vector<File> render_prometheus_target(const Plans& plans, Warnings& warnings,
                                           Progress& progress) {
  require_fitting_host_names(plans.spec, plans.fabric);
  if (plans.spec.hosts.rdma_devices.empty()) {
    warnings.push_back({.code = "unnamed_nics",
                        .where = plans.spec.backend.where,
                        .cause = "the port labels take the backend's NICs to be mlx5_0 and up",
                        .fix = "list them in hosts.rdma_devices, as ibdev2netdev names them"});
  }
  return {{"prometheus/rules.yml", render_rule_file(plans)},
          {"prometheus/dashboard.json", render_dashboard(plans.fabric)},
          {"prometheus/ports.prom", render_port_series(plans, progress)}};
}

}  // namespace railfab
