// The cases must show what their truth says, since the diagnosis is scored on them.
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "series/writers.h"
#include "support/errors.h"

namespace railfab::series {
namespace {

std::string device_of(const Series& series) {
  const std::string& name =
      series.labels.at(series.labels.contains("switch") ? "switch" : "instance");
  return name.substr(0, name.find_first_of(".:"));
}

// Of a gauge's values, or of a counter's gains, over the seven samples round `time`.
std::optional<double> median_near(const Case& source, const Series& series, bool is_counter,
                                  Time time) {
  const auto middle = static_cast<std::size_t>((time - source.options.start) / source.options.step);
  std::vector<double> values;
  for (std::size_t sample = middle - 3; sample <= middle + 3; ++sample) {
    const double earlier = is_counter ? series.values[sample - 1] : 0;
    if (earlier >= 0 && series.values[sample] >= earlier) {
      values.push_back(series.values[sample] - earlier);
    }
  }
  std::ranges::sort(values);
  return values.empty() ? std::nullopt : std::optional(values[values.size() / 2]);
}

// Whether a series of a guilty device went from `before` to `after` in that way.
bool shows(const Case& source, Measure measure, const std::function<bool(double, double)>& change) {
  bool is_shown = false;
  for (const SignalRow& row : signal_rows()) {
    if (row.measure != measure) {
      continue;
    }
    source.for_each_series(row.value, [&](const Series& series) {
      const auto at = [&](Time time) {
        return median_near(source, series, row.kind == SignalKind::counter, time).value_or(0);
      };
      is_shown = is_shown || (std::ranges::count(source.truth.devices, device_of(series)) > 0 &&
                              change(at(source.before), at(source.after)));
    });
  }
  return is_shown;
}

bool shows_its_fault(const Case& source) {
  const auto soars = [](double before, double after) { return after > 5 * before + 10; };
  const auto falls = [](double before, double after) { return after < 0.75 * before; };
  switch (source.truth.kind) {
    case FaultKind::link_errors:
      return shows(source, Measure::errors,
                   [](double before, double after) { return after > before + 500; });
    case FaultKind::link_speed:
      return shows(source, Measure::speed, falls);
    case FaultKind::lost_uplinks:
      return shows(source, Measure::link_state, falls) || shows(source, Measure::speed, falls);
    case FaultKind::pauses:
      return shows(source, Measure::pausing_time, soars) ||
             shows(source, Measure::waited_bytes, soars);
    case FaultKind::gpu_throttle:
      return shows(source, Measure::clock, falls);
    case FaultKind::gpu_xid:
      return shows(source, Measure::xid,
                   [](double before, double after) { return before == 0 && after > 0; });
    case FaultKind::nvlink_errors:
      return shows(source, Measure::nvlink_errors, soars);
    default:
      return shows(source, Measure::sent_bytes, soars);
  }
}

TEST(SeriesCase, EachFaultShowsInItsDevicesSeriesAndSlowsTheJob) {
  std::set<FaultKind> kinds;
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    const Case source({.seed = seed});
    SCOPED_TRACE(source.spec + source.sacct);
    kinds.insert(source.truth.kind);
    EXPECT_TRUE(shows_its_fault(source)) << row_of(kFaultKinds, source.truth.kind).name;
    EXPECT_GE(source.truth.loss, kLeastLoss);
    EXPECT_LT(source.before, source.truth.onset);
    EXPECT_LT(source.truth.onset, source.after);
    EXPECT_THAT(source.sacct, HasSubstr('|' + source.truth.job + '|'));
  }
  EXPECT_EQ(kinds.size(), kFaultKinds.size() - 1);
}

TEST(SeriesCase, ANicsTrafficFallsByTheTruthsLoss) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Case source({.seed = seed, .kind = FaultKind::gpu_throttle});
    int compared = 0;
    source.for_each_series(Signal::nic_sent_bytes, [&](const Series& series) {
      const auto before = median_near(source, series, true, source.before);
      const auto after = median_near(source, series, true, source.after);
      if (device_of(series) == source.truth.devices.at(0) && before && after) {
        EXPECT_NEAR(1 - *after / *before, source.truth.loss, 0.06) << seed;
        ++compared;
      }
    });
    EXPECT_GT(compared, 0);
  }
}

TEST(SeriesCase, AHealthyWeekHasResetsGapsAndNanButNoLinkChanges) {
  const Case source({.seed = 1, .kind = FaultKind::none, .span = Time{7} * 86'400, .step = 600});
  std::set<std::string> seen;
  source.for_each_series(Signal::nic_sent_bytes, [&](const Series& series) {
    for (std::size_t sample = 1; sample < series.values.size(); ++sample) {
      const double value = series.values[sample];
      if (std::isnan(value) || value == kNoSample) {
        seen.insert(std::isnan(value) ? "NaN" : "gap");
      } else if (value < series.values[sample - 1]) {
        seen.insert("reset");
      }
    }
  });
  EXPECT_THAT(seen, ElementsAre("NaN", "gap", "reset"));
  source.for_each_series(Signal::nic_speed, [&](const Series& series) {
    std::set<double> speeds;
    std::ranges::copy_if(series.values, std::inserter(speeds, speeds.end()),
                         [](double value) { return value > 0; });
    EXPECT_EQ(speeds.size(), 1);
  });
}

TEST(SeriesCase, BothWritersGiveTheSameSamplesForTheSameSeed) {
  std::ostringstream text;
  std::ostringstream reply;
  const std::array signals{Signal::gpu_clock};
  write_open_metrics(Case({.seed = 3}), text, signals);
  write_range_reply(Case({.seed = 3}), signals[0], reply);
  const auto document = nlohmann::json::parse(reply.str());
  std::string lines;
  for (const auto& series : document["data"]["result"]) {
    auto labels = series["metric"].get<LabelSet>();
    labels.erase("__name__");
    for (const auto& sample : series["values"]) {
      lines += "DCGM_FI_DEV_SM_CLOCK" + promql_labels(labels) + ' ' + sample[1].get<std::string>() +
               ' ' + sample[0].dump() + '\n';
    }
  }
  EXPECT_THAT(lines, HasSubstr(R"(cluster="c3")"));
  EXPECT_EQ(text.str(), lines);
}

}  // namespace
}  // namespace railfab::series
