#include "series/writers.h"

#include <fmt/format.h>

#include <cmath>
#include <ostream>
#include <set>

namespace railfab::series {
namespace {

// Every value is whole.
void append_value(std::string& text, double value) {
  text += std::isnan(value) ? "NaN" : fmt::format_int(static_cast<std::int64_t>(value)).c_str();
}

void write_samples(const CaseOptions& options, const Series& series, std::ostream& out) {
  const std::string head = series.name + promql_labels(series.labels) + ' ';
  std::string text;
  for (std::size_t sample = 0; sample < series.values.size(); ++sample) {
    if (series.values[sample] != kNoSample) {
      text += head;
      append_value(text, series.values[sample]);
      text += ' ';
      text += fmt::format_int(options.time_of(sample)).c_str();
      text += '\n';
    }
  }
  out << text;
}

std::string range_json(const CaseOptions& options, const Series& series) {
  std::string text = R"({"metric":{"__name__":")" + series.name + '"';
  for (const auto& [name, value] : series.labels) {
    text += fmt::format(R"(,"{}":"{}")", name, value);
  }
  text += R"(},"values":[)";
  for (std::size_t sample = 0; sample < series.values.size(); ++sample) {
    if (series.values[sample] != kNoSample) {
      text += text.back() == '[' ? "[" : ",[";
      text += fmt::format_int(options.time_of(sample)).c_str();
      text += ",\"";
      append_value(text, series.values[sample]);
      text += "\"]";
    }
  }
  return text + "]}";
}

}  // namespace

void write_open_metrics(const Case& source, std::ostream& out, std::span<const Signal> signals) {
  std::set<LabelSet> ib_switches;
  const auto write = [&](const Series& series) {
    if (!series.labels.contains("guid")) {
      write_samples(source.options, series, out);
      return;
    }
    // infiniband_exporter names a switch in a series of its own.
    Series counter = series;
    counter.labels.erase("switch");
    write_samples(source.options, counter, out);
    LabelSet names = series.labels;
    names.erase("port");
    ib_switches.insert(names);
  };
  for (const SignalRow& row : signal_rows()) {
    if (signals.empty() || std::ranges::count(signals, row.value) > 0) {
      source.for_each_series(row.value, write);
    }
  }
  for (const LabelSet& labels : ib_switches) {
    write_samples(
        source.options,
        {"infiniband_switch_info", labels, std::vector<double>(source.options.samples(), 1)}, out);
  }
}

void write_range_reply(const Case& source, Signal signal, std::ostream& out) {
  out << R"({"status":"success","data":{"resultType":"matrix","result":[)";
  std::string_view separator;
  source.for_each_series(signal, [&](const Series& series) {
    if (std::ranges::any_of(series.values, [](double value) { return value != kNoSample; })) {
      out << std::exchange(separator, ",") << range_json(source.options, series);
    }
  });
  out << "]}}\n";
}

}  // namespace railfab::series
