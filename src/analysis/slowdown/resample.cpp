#include "analysis/slowdown/resample.h"

#include <algorithm>

namespace railfab {
namespace {

// Prometheus's default --query.lookback-delta.
constexpr Seconds kLookback{300};

/// Without the repeats with which a range query goes on after the last scrape before a gap, or
/// before the present. They would show as a standstill.
std::vector<TimedValue> without_stale_repeats(std::span<const TimedValue> samples) {
  const Seconds overdue = 1.5 * sample_spacing(samples);
  std::vector<TimedValue> kept;
  for (std::size_t place = 0; place < samples.size(); ++place) {
    const TimedValue& sample = samples[place];
    kept.push_back(sample);
    const bool is_last =
        place + 1 == samples.size() || samples[place + 1].time - sample.time > overdue;
    while (is_last && kept.size() > 1 && kept.end()[-2].value == sample.value &&
           sample.time - kept.end()[-2].time <= kLookback) {
      kept.pop_back();
    }
  }
  return kept;
}

/// The shortest time between two changes, which is the scrape interval of a counter that moves.
Seconds scrape_interval(std::span<const TimedValue> samples) {
  Seconds shortest = kLookback;
  std::optional<Instant> changed;
  for (std::size_t place = 1; place < samples.size(); ++place) {
    if (samples[place].value != samples[place - 1].value) {
      shortest = std::min(shortest, changed ? samples[place].time - *changed : shortest);
      changed = samples[place].time;
    }
  }
  return shortest;
}

/// The next sample that is no mere repeat. A range query gives the last scrape again at each step
/// until there is a new one, which would show as a standstill and then a burst.
std::size_t next_scrape(std::span<const TimedValue> samples, std::size_t from, Seconds interval) {
  for (std::size_t next = from + 1;
       next < samples.size() && samples[next].time - samples[from].time <= interval; ++next) {
    if (samples[next].value != samples[from].value) {
      return next;
    }
  }
  return from + 1;
}

}  // namespace

Seconds sample_spacing(std::span<const TimedValue> samples) {
  Seconds spacing = samples.size() > 1 ? Seconds::max() : Seconds{};
  for (std::size_t place = 1; place < samples.size(); ++place) {
    spacing = std::min(spacing, samples[place].time - samples[place - 1].time);
  }
  return spacing;
}

Levels counter_rates(std::span<const TimedValue> replied, const Timeline& timeline) {
  const std::vector<TimedValue> samples = without_stale_repeats(replied);
  Levels rates(timeline.cells());
  Levels covered(timeline.cells());
  const Seconds interval = scrape_interval(samples);
  for (std::size_t from = 0, to = 0; from + 1 < samples.size(); from = to) {
    to = next_scrape(samples, from, interval);
    const double increase = samples[to].value - samples[from].value;
    const Seconds length = samples[to].time - samples[from].time;
    if (increase < 0 || length <= Seconds{}) {
      continue;
    }
    const double rate = increase / length.count();
    const double first = timeline.position(samples[from].time);
    const double last = std::min<double>(timeline.position(samples[to].time), timeline.cells());
    for (int cell = timeline.cell_at(samples[from].time); cell < last; ++cell) {
      const double share = std::min<double>(last, cell + 1) - std::max<double>(first, cell);
      rates[cell] += static_cast<float>(rate * share);
      covered[cell] += static_cast<float>(share);
    }
  }
  for (std::size_t cell = 0; cell < rates.size(); ++cell) {
    rates[cell] = covered[cell] > 0 ? rates[cell] / covered[cell] : kNoLevel;
  }
  return rates;
}

Levels gauge_levels(std::span<const TimedValue> samples, const Timeline& timeline) {
  Levels levels(timeline.cells(), kNoLevel);
  const Seconds life = sample_spacing(samples);
  for (const TimedValue& sample : samples) {
    const double first = timeline.position(sample.time);
    const double last = std::max(std::floor(first) + 1, timeline.position(sample.time + life));
    for (int cell = timeline.cell_at(sample.time); cell < std::min<double>(last, timeline.cells());
         ++cell) {
      levels[cell] = static_cast<float>(sample.value);
    }
  }
  return levels;
}

}  // namespace railfab
