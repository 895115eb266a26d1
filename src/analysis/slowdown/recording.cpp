#include "analysis/slowdown/recording.h"

#include <fmt/format.h>

#include <ranges>

#include "analysis/slowdown/resample.h"
#include "analysis/slowdown/steps.h"

namespace railfab {
namespace {

float in_base_units(float value, const SiteSignal& signal) {
  // DCGM's values for "not known" start at 0x7ffffff0.
  constexpr float kLeastBlank = 2e9;
  if (signal.row->reporter == Reporter::gpu && signal.row->kind == SignalKind::gauge &&
      value >= kLeastBlank && signal.metric.name == signal.row->metric) {
    return kNoLevel;
  }
  switch (signal.row->measure) {
    case Measure::link_state:
    case Measure::session_state:
      return value == signal.row->up_value ? 1 : 0;
    case Measure::clock_reasons:
      return (std::lround(std::clamp(value, 0.0F, kLeastBlank)) & kSlowdownClockReasons) != 0 ? 1
                                                                                              : 0;
    default:
      return std::max(0.0F, static_cast<float>(value * signal.metric.scale));
  }
}

Levels levels_of(const TimeSeries& series, const SiteSignal& signal, const Timeline& timeline) {
  Levels levels = signal.row->kind == SignalKind::counter ? counter_rates(series.samples, timeline)
                                                          : gauge_levels(series.samples, timeline);
  for (float& level : levels) {
    level = std::isnan(level) ? level : in_base_units(level, signal);
  }
  return levels;
}

bool is_unknown(float level) { return std::isnan(level); }

/// That exporter has no series for a port that is down.
void mark_absent_ports_down(std::span<Track> tracks_of_switch) {
  const auto is_speed = [](const Track& track) {
    return track.row->value == Signal::ib_switch_speed;
  };
  Levels scraped;
  for (const Track& track : tracks_of_switch | std::views::filter(is_speed)) {
    scraped.resize(track.levels.size(), kNoLevel);
    overlay(scraped, track.levels);
  }
  for (Track& track : tracks_of_switch | std::views::filter(is_speed)) {
    for (std::size_t cell = 0; cell < scraped.size(); ++cell) {
      if (is_unknown(track.levels[cell]) && !is_unknown(scraped[cell])) {
        track.levels[cell] = 0;
      }
    }
  }
}

const std::string& device_of(const Track& track) { return track.part.device; }

}  // namespace

const Track* Recording::find(const WatchedPart& part, Measure measure) const {
  const auto own = std::ranges::equal_range(tracks, part, {}, &Track::part);
  const auto found =
      std::ranges::find(own, measure, [](const Track& track) { return track.row->measure; });
  return found == own.end() ? nullptr : &*found;
}

std::span<const Track> Recording::of_device(const std::string& device) const {
  return std::ranges::equal_range(tracks, device, {}, device_of);
}

void Recorder::add(const TimeSeries& series, const std::string& file) {
  const SiteSignal* signal = names_.signal_of(series);
  if (signal == nullptr) {
    const std::scoped_lock lock(mutex_);
    if (series.label("__name__") == "infiniband_switch_info") {
      switches_by_guid_[std::string(series.label("guid"))] = series.label("switch");
    } else if (series.label("__name__").empty()) {
      files_without_names_.insert(file);
    }
    return;
  }
  std::vector<std::string_view> port;
  port.reserve(signal->metric.port_labels.size());
  for (const std::string& label : signal->metric.port_labels) {
    port.push_back(series.label(label));
  }
  // Nobody can look up a line of a server's reply.
  const int line = file.find("://") == std::string::npos ? series.line : 0;
  Recorded recorded{signal,
                    std::string(series.label(signal->metric.device_label)),
                    fmt::format("{}", fmt::join(port, "/")),
                    std::string(series.label("guid")),
                    std::string(series.label("err_code")),
                    levels_of(series, *signal, timeline_),
                    {file, line, series.selector()}};
  // DCGM's exporter names its host itself, which helps where it is scraped by a pod's address.
  if (!series.label("Hostname").empty() && names_.device(recorded.device).empty()) {
    recorded.device = series.label("Hostname");
  }
  if (std::ranges::all_of(recorded.levels, is_unknown)) {
    return;
  }
  const auto spacing = static_cast<float>(sample_spacing(series.samples).count());
  const std::scoped_lock lock(mutex_);
  spacings_.push_back(spacing);
  const auto known = series_.find(recorded.origin.text);
  if (known == series_.end()) {
    std::string selector = recorded.origin.text;
    series_.emplace(std::move(selector), std::move(recorded));
    return;
  }
  overlay(known->second.levels, recorded.levels);
  // Whichever thread comes first.
  if (file < known->second.origin.file) {
    known->second.origin = recorded.origin;
  }
}

Seconds Recorder::usual_spacing() const { return Seconds{std::fmax(0, median_level(spacings_))}; }

Recording Recorder::finish(Warnings& warnings) && {
  std::map<std::tuple<WatchedPart, Signal, std::string>, Track> tracks;
  std::set<std::string> unknown_devices;
  std::set<std::string> known_devices;
  for (auto& [selector, series] : series_) {
    const std::string& name =
        series.device.empty() ? switches_by_guid_[series.guid] : series.device;
    const std::string device = names_.device(name);
    if (device.empty()) {
      unknown_devices.insert(name.empty() ? series.signal->metric.name + " without " +
                                                series.signal->metric.device_label
                                          : name);
      continue;
    }
    known_devices.insert(device);
    const SignalRow* row = series.signal->row;
    if (const auto part = names_.part(row->reporter, device, series.port)) {
      Track& track = tracks[{*part, row->value, series.variant}];
      if (track.row == nullptr) {
        track = {row, *part, std::move(series.levels), std::move(series.origin)};
      } else {
        // Two scrapers, or a label that changed, give one signal several series.
        overlay(track.levels, series.levels);
      }
    }
  }
  Recording recording;
  for (auto& [key, track] : tracks) {
    recording.tracks.push_back(std::move(track));
  }
  std::erase_if(known_devices, [&](const std::string& device) {
    const auto own = std::ranges::equal_range(recording.tracks, device, {}, device_of);
    mark_absent_ports_down(own);
    return !own.empty();
  });
  warn_of_names(unknown_devices, "series of devices that the spec lacks are left out",
                "if they are this cluster's, name their label in monitoring.labels", warnings);
  warn_of_names(known_devices, "no series has a backend port of",
                "check backend.os, hosts.rdma_devices and monitoring.labels", warnings);
  warn_of_names(files_without_names_, "series without a metric's name are left out, in",
                "query the metrics themselves, without rate() or sum()", warnings);
  return recording;
}

}  // namespace railfab
