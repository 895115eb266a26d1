#include "series/scrapes.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "series/readings.h"

namespace railfab::series {
namespace {

// Of one sample. So a case of 40 samples has a few of each, and a week has many.
constexpr double kResetChance = 0.002;
constexpr double kGapChance = 0.008;
constexpr double kNanChance = 0.002;
constexpr std::size_t kLongestGap = 4;

int tcp_port_of(Reporter reporter) {
  switch (reporter) {
    case Reporter::switch_port:
    case Reporter::switch_queue:
      return 9101;
    case Reporter::session:
      return 9342;
    case Reporter::gpu:
      return 9400;
    default:
      return 9100;
  }
}

class Scraper {
 public:
  Scraper(const Story& story, Signal signal, const std::function<void(const Series&)>& visit)
      : story_(story),
        row_(signal_row(signal)),
        metric_(metric_of(story.cluster.spec, signal)),
        domain_(story.dice("domain").pick({"", "", ".example.org"})),
        visit_(visit) {}

  void add(DeviceId device, const std::string& port, std::vector<double> readings) const {
    Series series{metric_.name, labels_of(device, port), std::move(readings)};
    const std::uint64_t key = draw(story_.seed, row_.value, device, hash_name(port));
    to_exporters_units(series.values, device, key);
    if (row_.measure != Measure::xid) {
      spoil(series.values, device, key);
      visit_(series);
      return;
    }
    for (const double xid : std::set(series.values.begin(), series.values.end())) {
      Series own = series;
      own.labels["err_code"] = fmt::format("{}", xid);
      std::ranges::replace_if(own.values, [&](double value) { return value != xid; }, kNoSample);
      spoil(own.values, device, key);
      visit_(own);
    }
  }

 private:
  LabelSet labels_of(DeviceId device, const std::string& port) const {
    const std::string& name = story_.fabric.devices[device].name;
    LabelSet labels = metric_.match;
    labels[metric_.device_label] =
        fmt::format("{}{}:{}", name, domain_, tcp_port_of(row_.reporter));
    if (row_.reporter == Reporter::ib_switch_port) {
      labels[metric_.device_label] = name;
      labels["guid"] = fmt::format("{:#018x}", hash_name(name));
    }
    const std::vector<std::string> parts = split(port, '/');
    for (std::size_t place = 0; place < parts.size(); ++place) {
      labels[metric_.port_labels.at(place)] = parts[place];
    }
    return labels;
  }

  // A device's counters are cleared together. Until then they hold days of their usual growth.
  void to_exporters_units(std::vector<double>& values, DeviceId device, std::uint64_t key) const {
    const std::uint64_t resets =
        draw(story_.seed, hash_name("reset"), device, tcp_port_of(row_.reporter));
    double total = values[1] * 5000 * fraction(key);
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      double& value = values[sample];
      if (row_.kind == SignalKind::counter) {
        const bool is_reset = fraction(draw(resets, sample)) < kResetChance;
        total = is_reset ? value * fraction(draw(resets, sample, 0)) : total + value;
        value = total;
      }
      value = value == kNoSample ? value : std::round(value / row_.scale);
    }
  }

  // A failed scrape loses all of a target's series.
  void spoil(std::vector<double>& values, DeviceId device, std::uint64_t key) const {
    const std::uint64_t gaps =
        draw(story_.seed, hash_name("gap"), device, tcp_port_of(row_.reporter));
    std::size_t gap_end = 0;
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      if (fraction(draw(gaps, sample)) < kGapChance) {
        gap_end = sample + 1 + below(draw(gaps, sample, 0), kLongestGap);
      }
      if (sample < gap_end) {
        values[sample] = kNoSample;
      } else if (values[sample] != kNoSample && fraction(draw(key, sample)) < kNanChance) {
        values[sample] = std::numeric_limits<double>::quiet_NaN();
      }
    }
  }

  const Story& story_;
  const SignalRow& row_;
  Metric metric_;
  std::string_view domain_;
  const std::function<void(const Series&)>& visit_;
};

// A Linux switch has node_exporter, and no exporter of SONiC's.
bool is_scraped(const Fabric& fabric, Reporter reporter, ArcId port) {
  const bool needs_sonic = reporter == Reporter::switch_port || reporter == Reporter::switch_queue;
  return is_reported(fabric, reporter, port) &&
         !(needs_sonic && is_reported(fabric, Reporter::linux_switch_port, port));
}

}  // namespace

void scrape(const Story& story, const Traffic& traffic, Signal signal,
            const std::function<void(const Series&)>& visit) {
  const Fabric& fabric = story.fabric;
  const SignalRow& row = signal_row(signal);
  const Scraper scraper(story, signal, visit);
  for (const DeviceId device : fabric.devices.ids()) {
    for (const ArcId port : fabric.arcs_from(device)) {
      if (is_scraped(fabric, row.reporter, port)) {
        scraper.add(
            device,
            exported_port(story.cluster.spec, fabric, story.cluster.addresses, row.reporter, port),
            port_readings(story, traffic, row, port));
      }
    }
    if (row.reporter == Reporter::gpu && fabric.server_ids().contains(device)) {
      for (int index = 0; index < fabric.servers.gpus; ++index) {
        scraper.add(device, std::to_string(index),
                    gpu_readings(story, traffic, row, fabric.gpus_of(device)[index]));
      }
    }
  }
}

}  // namespace railfab::series
