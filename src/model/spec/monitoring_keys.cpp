#include "model/spec/monitoring_keys.h"

#include <fmt/core.h>

#include <cctype>

namespace railfab {
namespace {

constexpr std::size_t kLongestSeriesText = 200;

// Prometheus's data model. Only a metric's name may hold a ':'.
bool is_series_name(std::string_view name, std::string_view marks) {
  const auto is_legal = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           marks.find(c) != std::string_view::npos;
  };
  return !name.empty() && name.size() <= kLongestSeriesText &&
         std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_legal);
}

std::string read_label_name(const Text& name) {
  if (!is_series_name(name.value, "_") || name.value.starts_with("__")) {
    throw InputError({.where = name.where,
                      .cause = in_quotes(name.value) + " cannot name a label in Prometheus",
                      .fix = "use letters, digits and '_', starting with a letter"});
  }
  return name.value;
}

LabelSet read_label_set(const Field& field) {
  LabelSet labels;
  for (const Field& entry : field.entries()) {
    const std::string value = entry.text().value;
    if (value.size() > kLongestSeriesText || printable(value) != value) {
      entry.refuse(fmt::format("is not one line of up to {} bytes", kLongestSeriesText),
                   "give the label's value as Prometheus shows it");
    }
    labels[read_label_name(entry.node.key)] = value;
  }
  return labels;
}

std::string read_metric_name(const Field& field) {
  std::string name = field.text().value;
  if (!is_series_name(replace_all(name, "{priority}", "0"), "_:")) {
    field.refuse(fmt::format("is {}, which cannot name a metric in Prometheus", in_quotes(name)),
                 "give the bare name, and put labels beside it: {name: NAME, match: {type: drop}}");
  }
  return name;
}

Keys own_metric_keys(OwnMetric& metric) {
  return {{"name", "ifHCOutOctets", "of the metric",
           [&](const Field& name) { metric.name = read_metric_name(name); }},
          {"match", "{type: drop}", "labels that pick its series",
           map_of({{kAnyKey}}, [&](const Field& set) { metric.match = read_label_set(set); })},
          {"scale", "125000", "what to multiply it by",
           [&](const Field& by) { metric.scale = by.number(1e-15, 1e15); }}};
}

OwnMetric read_own_metric(const Field& field) {
  OwnMetric metric{.signal = field.node.key};
  const Keys keys = own_metric_keys(metric);
  if (field.node.kind == YamlNode::Kind::map) {
    read_keys(field, keys);
  } else {
    keys.front().read(field);
  }
  return metric;
}

}  // namespace

Key monitoring_section(MonitoringSpec& monitoring) {
  const auto read_metrics = [&](const Field& field) {
    for (const Field& entry : field.entries()) {
      monitoring.metrics.push_back(read_own_metric(entry));
    }
  };
  const auto read_labels = [&](const Field& field) {
    for (const Field& entry : field.entries()) {
      monitoring.labels.push_back({entry.node.key, read_label_name(entry.text())});
    }
  };
  OwnMetric unused;
  return {.name = "monitoring",
          .help = "how your Prometheus names things",
          .starter = Key::Starter::omitted,
          .children = {
              {"match", "{cluster: a}", "labels that every series of this cluster has",
               map_of({{kAnyKey}},
                      [&](const Field& field) { monitoring.match = read_label_set(field); })},
              {"metrics", "{switch_sent_bytes: ifHCOutOctets}", "your names for metrics",
               map_of({{kAnyKey, "", "", value_or_map_of(own_metric_keys(unused))}}, read_metrics)},
              {"labels", "{gpu_host: Hostname}", "your names for labels",
               map_of({{kAnyKey}}, read_labels)},
          }};
}

}  // namespace railfab
