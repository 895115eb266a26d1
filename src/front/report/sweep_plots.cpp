#include "front/report/sweep_plots.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "analysis/study/pareto.h"
#include "core/units.h"
#include "front/report/svg_chart.h"

namespace railfab {
namespace {

constexpr std::size_t kMostSweepPlots = 100;
/// In one plot. It keeps a file near a megabyte.
constexpr std::size_t kMostPlotMarks = 5000;
constexpr std::size_t kMostTaggedMarks = 12;
constexpr std::size_t kLongestNamePart = 40;

using Choices = std::vector<std::size_t>;

/// One choice from each axis but the seeds and the workloads.
struct PlottedCase {
  double cost_musd = 0;
  /// By size: one for each seed.
  std::map<std::int64_t, std::vector<const SweptFigure*>> figures;
};

/// A workload, or one job of it.
struct PlotSubject {
  std::string name;
  bool is_collective = false;
  bool has_placeholder_prices = false;
  std::map<Choices, PlottedCase> cases;
};

/// Safe as part of a file's name.
std::string name_part(std::string_view text) {
  std::string part;
  for (const char c : to_lower(text.substr(0, kLongestNamePart))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_') {
      part += c;
    } else if (!part.empty() && part.back() != '-') {
      part += '-';
    }
  }
  return part.substr(0, part.find_last_not_of('-') + 1);
}

/// A size is rounded down to a multiple of the ranks, so each of these stands for those just below.
std::vector<std::int64_t> distinct_sizes(const std::set<std::int64_t>& sizes) {
  constexpr int kPartsOfSize = 20;
  std::vector<std::int64_t> kept;
  for (const std::int64_t size : std::views::reverse(sizes)) {
    if (kept.empty() || size < kept.front() - kept.front() / kPartsOfSize) {
      kept.insert(kept.begin(), size);
    }
  }
  return kept;
}

class SweepPlotter {
 public:
  explicit SweepPlotter(const SweepResults& results) : results_(results) {
    for (std::size_t axis = 0; axis < results.grid.axes.size(); ++axis) {
      const StudyAxis& one = results.grid.axes[axis];
      if (one.name == kWorkloadAxis) {
        workload_axis_ = axis;
      } else if (one.name != kSeedAxis && one.choices.size() > 1) {
        axes_.push_back(axis);
      }
    }
  }

  std::vector<PlotSubject> subjects() const {
    std::map<std::tuple<std::size_t, std::string, bool>, PlotSubject> found;
    for (std::size_t index = 0; index < results_.points.size(); ++index) {
      const SweptPoint& point = results_.points[index];
      const Choices choices = results_.grid.choices_of(index);
      Choices own;
      for (const std::size_t axis : axes_) {
        own.push_back(choices[axis]);
      }
      for (const SweptFigure& figure : point.figures) {
        const bool is_collective = figure.busbw_GBps.has_value();
        PlotSubject& subject =
            found[{workload_axis_ ? choices[*workload_axis_] : 0, figure.job, is_collective}];
        const std::string workload = workload_axis_ ? point.labels[*workload_axis_] : "";
        subject.name = trim(workload + ' ' + (figure.job == workload ? "" : figure.job));
        subject.is_collective = is_collective;
        subject.has_placeholder_prices |= point.has_placeholder_prices;
        subject.cases[own].cost_musd = point.cost_usd / 1e6;
        subject.cases[own].figures[figure.size_bytes].push_back(&figure);
      }
    }
    std::vector<PlotSubject> all;
    all.reserve(found.size());
    for (auto& [key, subject] : found) {
      all.push_back(std::move(subject));
    }
    return all;
  }

  /// Each with the name of its x axis.
  std::vector<std::pair<std::string, Chart>> charts_of(const PlotSubject& subject) const {
    std::vector<std::pair<std::string, Chart>> charts;
    std::set<double> costs;
    bool has_sizes = false;
    for (const auto& [choices, one] : subject.cases) {
      costs.insert(one.cost_musd);
      has_sizes = has_sizes || one.figures.size() > 1;
    }
    if (costs.size() > 1) {
      charts.emplace_back("cost", by_cost(subject));
    }
    if (has_sizes || axes_.empty()) {
      charts.emplace_back("size", by_size(subject));
    }
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      charts.emplace_back(axis_at(axis).name, by_axis(subject, axis));
    }
    return charts;
  }

 private:
  using AxisFilter = std::function<bool(std::size_t axis)>;

  struct Entry {
    const Choices* choices;
    ChartMark mark;
  };

  const StudyAxis& axis_at(std::size_t axis) const { return results_.grid.axes[axes_[axis]]; }

  std::string case_name(const Choices& choices, const AxisFilter& is_named) const {
    std::vector<std::string> parts;
    for (std::size_t axis = 0; axis < choices.size(); ++axis) {
      if (is_named(axis)) {
        parts.push_back(split(axis_at(axis).name, '.').back() + '=' +
                        axis_at(axis).choices[choices[axis]].label);
      }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  std::string case_name(const Choices& choices) const {
    return case_name(choices, [](std::size_t /*axis*/) { return true; });
  }

  Entry entry_at(const Choices& choices, double x,
                 const std::vector<const SweptFigure*>& seeds) const {
    std::vector<double> values;
    values.reserve(seeds.size());
    for (const SweptFigure* figure : seeds) {
      values.push_back(figure->busbw_GBps.value_or(figure->time_us / 1e3));
    }
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    return {&choices,
            {x, mean, std::ranges::min(values), std::ranges::max(values), "",
             std::string(trim(fmt::format("{:.4g} {}", mean, case_name(choices))))}};
  }

  /// Cases that agree on the axes of `is_series` make one series.
  Chart chart_of(const PlotSubject& subject, const std::string& detail, const std::string& x_title,
                 std::vector<Entry> entries, const AxisFilter& is_series) const {
    const char* measure = subject.is_collective ? "bus bandwidth" : "time";
    Chart chart{.title = fmt::format("{}{}redicted {}{}", subject.name,
                                     subject.name.empty() ? "P" : ": p", measure, detail),
                .x_title = x_title,
                .y_title = fmt::format("{} ({})", measure, subject.is_collective ? "GB/s" : "ms")};
    std::map<Choices, ChartSeries> series;
    bool has_whiskers = false;
    for (Entry& entry : entries) {
      Choices key = *entry.choices;
      for (std::size_t axis = 0; axis < key.size(); ++axis) {
        key[axis] = is_series(axis) ? key[axis] : 0;
      }
      has_whiskers = has_whiskers || entry.mark.high > entry.mark.low;
      series[key].marks.push_back(std::move(entry.mark));
    }
    std::size_t marks = 0;
    for (auto& [key, one] : series) {
      if (chart.series.size() < kMostChartSeries && marks < kMostPlotMarks) {
        one.name = case_name(key, is_series);
        one.marks.resize(std::min(one.marks.size(), kMostPlotMarks - marks));
        marks += one.marks.size();
        std::ranges::sort(one.marks, {},
                          [](const ChartMark& mark) { return std::tie(mark.x, mark.tip); });
        chart.series.push_back(std::move(one));
      }
    }
    if (marks < entries.size()) {
      chart.notes.push_back(fmt::format("Only the first {} of {} values are shown; {} has all.",
                                        marks, entries.size(), kSweepCsvName));
    }
    if (has_whiskers) {
      chart.notes.emplace_back("Marks are means over the seeds, and whiskers span them.");
    }
    return chart;
  }

  static std::string at_largest_size(const PlotSubject& subject) {
    std::set<std::int64_t> sizes;
    for (const auto& [choices, one] : subject.cases) {
      sizes.insert(one.figures.rbegin()->first);
    }
    if (!subject.is_collective) {
      return "";
    }
    return distinct_sizes(sizes).size() == 1 ? " at " + to_text(Bytes{*sizes.rbegin()})
                                             : " at each point's largest size";
  }

  Chart by_size(const PlotSubject& subject) const {
    std::set<std::int64_t> found;
    for (const auto& [choices, one] : subject.cases) {
      for (const auto& [size, seeds] : one.figures) {
        found.insert(size);
      }
    }
    const std::vector<std::int64_t> sizes = distinct_sizes(found);
    std::vector<Entry> entries;
    for (const auto& [choices, one] : subject.cases) {
      for (const auto& [size, seeds] : one.figures) {
        const auto place = std::ranges::lower_bound(sizes, size) - sizes.begin();
        entries.push_back(entry_at(choices, static_cast<double>(place), seeds));
      }
    }
    Chart chart = chart_of(subject, "", subject.is_collective ? "size" : "", std::move(entries),
                           [](std::size_t /*axis*/) { return true; });
    chart.has_lines = true;
    for (const std::int64_t size : sizes) {
      chart.categories.push_back(subject.is_collective ? to_text(Bytes{size}) : subject.name);
    }
    return chart;
  }

  Chart by_axis(const PlotSubject& subject, std::size_t along) const {
    std::vector<Entry> entries;
    entries.reserve(subject.cases.size());
    for (const auto& [choices, one] : subject.cases) {
      entries.push_back(
          entry_at(choices, static_cast<double>(choices[along]), one.figures.rbegin()->second));
    }
    Chart chart = chart_of(subject, at_largest_size(subject), axis_at(along).name,
                           std::move(entries), [=](std::size_t axis) { return axis != along; });
    // A line between two names would suggest values between them.
    chart.has_lines = true;
    for (const StudyChoice& choice : axis_at(along).choices) {
      chart.categories.push_back(choice.label);
      chart.has_lines = chart.has_lines && choice.label.find_first_of("0123456789") == 0;
    }
    return chart;
  }

  static bool changes_cost(const PlotSubject& subject, std::size_t axis) {
    std::map<Choices, double> costs;
    return std::ranges::any_of(subject.cases, [&](const auto& entry) {
      Choices others = entry.first;
      others[axis] = 0;
      return costs.emplace(others, entry.second.cost_musd).first->second != entry.second.cost_musd;
    });
  }

  Chart by_cost(const PlotSubject& subject) const {
    std::vector<Entry> entries;
    std::vector<Objectives> objectives;
    for (const auto& [choices, one] : subject.cases) {
      const ChartMark& mark =
          entries.emplace_back(entry_at(choices, one.cost_musd, one.figures.rbegin()->second)).mark;
      objectives.push_back({mark.x, subject.is_collective ? -mark.y : mark.y});
    }
    std::vector<std::string> key{
        "Numbered, cheapest first: those that no other beats on both counts."};
    for (const std::size_t index : pareto_front(objectives)) {
      if (key.size() <= kMostTaggedMarks) {
        entries[index].mark.tag = std::to_string(key.size());
        key.push_back(fmt::format("{}: {}", key.size(), case_name(*entries[index].choices)));
      }
    }
    // The axes that cost nothing tell marks at one cost apart. Without any, the first does.
    std::vector<bool> is_series;
    is_series.reserve(axes_.size());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      is_series.push_back(!changes_cost(subject, axis));
    }
    is_series.front() = is_series.front() || std::ranges::count(is_series, true) == 0;
    Chart chart =
        chart_of(subject, at_largest_size(subject),
                 subject.has_placeholder_prices ? "the network's cost ($M, at placeholder prices)"
                                                : "the network's cost ($M)",
                 std::move(entries), [&](std::size_t axis) -> bool { return is_series[axis]; });
    chart.notes.insert(chart.notes.end(), key.begin(), key.end());
    return chart;
  }

  const SweepResults& results_;
  std::optional<std::size_t> workload_axis_;
  /// Of the grid: those that make cases.
  std::vector<std::size_t> axes_;
};

}  // namespace

std::vector<File> sweep_plots(const SweepResults& results, Warnings& warnings) {
  const SweepPlotter plotter(results);
  std::vector<File> files;
  std::set<std::string> names;
  for (const PlotSubject& subject : plotter.subjects()) {
    for (const auto& [along, chart] : plotter.charts_of(subject)) {
      if (files.size() == kMostSweepPlots) {
        warnings.push_back({.code = "limit",
                            .cause = fmt::format("only the first {} plots are drawn", files.size()),
                            .fix = fmt::format("plot the rest from {}", kSweepCsvName)});
        return files;
      }
      const std::string of = name_part(subject.name);
      const std::string stem = fmt::format("{}by-{}", of.empty() ? "" : of + '-', name_part(along));
      std::string name = stem;
      for (int copy = 2; !names.insert(name).second; ++copy) {
        name = fmt::format("{}-{}", stem, copy);
      }
      files.push_back({fmt::format("plots/{}.svg", name), chart_svg(chart)});
    }
  }
  return files;
}

}  // namespace railfab
