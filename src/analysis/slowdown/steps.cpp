#include "analysis/slowdown/steps.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace railfab {
namespace {

// A level is no fewer cells than this.
constexpr std::size_t kShortestLevel = 3;
constexpr std::size_t kLastCells = 15;

using Values = std::span<const float>;

struct KnownLevels {
  explicit KnownLevels(const Levels& levels) {
    for (std::size_t cell = 0; cell < levels.size(); ++cell) {
      if (!std::isnan(levels[cell])) {
        values.push_back(levels[cell]);
        cells.push_back(static_cast<int>(cell));
      }
    }
  }

  Levels values;
  std::vector<int> cells;
};

Levels running_median(Values values) {
  constexpr std::size_t kWidth = 7;
  Levels smooth(values.begin(), values.end());
  std::array<float, kWidth> window{};
  for (std::size_t place = 0; place < values.size() && values.size() >= kWidth; ++place) {
    const std::size_t first = std::clamp(place, kWidth / 2, values.size() - 1 - kWidth / 2);
    std::copy_n(&values[first - kWidth / 2], kWidth, window.begin());
    std::ranges::sort(window);
    smooth[place] = window[kWidth / 2];
  }
  return smooth;
}

/// The split into two levels with the least squared error; 0 if there is none.
std::size_t best_split(Values values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  const auto count = static_cast<double>(values.size());
  double left = 0;
  double best_gain = 0;
  std::size_t best = 0;
  for (std::size_t split = 1; split + kShortestLevel <= values.size(); ++split) {
    left += values[split - 1];
    const auto size = static_cast<double>(split);
    const double excess = left - total * size / count;
    const double gain = excess * excess / (size * (count - size));
    if (split >= kShortestLevel && gain > best_gain) {
      best_gain = gain;
      best = split;
    }
  }
  return best;
}

/// The same with each value held between the two levels, so that a deep dip is one vote for the
/// lower and no more.
std::size_t robust_split(Values values) {
  const std::size_t rough = best_split(running_median(values));
  if (rough == 0) {
    return 0;
  }
  const auto [low, high] =
      std::minmax({median_level(values.first(rough)), median_level(values.subspan(rough))});
  Levels held;
  for (const float value : values) {
    held.push_back(static_cast<float>(std::clamp<double>(value, low, high)));
  }
  return low < high ? best_split(held) : rough;
}

/// The most values in a row that are nearer to `level` than to `other`.
std::size_t longest_stay(Values values, double level, double other) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const float value : values) {
    run = std::abs(value - level) < std::abs(value - other) ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

double robust_variance(Values values, double median) {
  constexpr double kDeviationsInMad = 1.4826;
  Levels distances;
  for (const float value : values) {
    distances.push_back(static_cast<float>(std::abs(value - median)));
  }
  return std::pow(kDeviationsInMad * median_level(distances), 2);
}

/// How far noise can move a split. The error of a change point grows with the square of the noise
/// over the step.
std::size_t noisy_cells(Values left, const LevelStep& step) {
  constexpr double kCellsAtEqualNoise = 20;
  constexpr double kMostCells = 120;
  return static_cast<std::size_t>(
      std::fmin(kMostCells, kCellsAtEqualNoise * robust_variance(left, step.before) /
                                std::pow(step.before - step.after, 2)));
}

LevelStep with_doubt(LevelStep step, const KnownLevels& known, std::size_t split, int noise) {
  const auto is_settled = [&](float value) {
    return value >= step.after - std::abs(step.before - step.after) / 2;
  };
  const Values right = Values(known.values).subspan(split);
  const std::size_t settled = split + (std::ranges::find_if(right, is_settled) - right.begin());
  step.early_cells = noise + std::min<int>(kLastCells, step.cell - known.cells[split - 1] - 1);
  step.late_cells = noise + std::min<int>(kLastCells, known.cells[settled] - step.cell);
  return step;
}

using StepTest = std::function<bool(Values left, Values right, const LevelStep& step)>;

/// Takes the clearest split of `shape`. If that is no lasting step, it looks in what follows.
std::optional<LevelStep> find_step(const KnownLevels& known, Values shape, const Timeline& timeline,
                                   const StepTest& passes) {
  constexpr int kMostSplits = 6;
  const Values values = known.values;
  std::size_t first = 0;
  for (int round = 0; round < kMostSplits; ++round) {
    const std::size_t split = first + robust_split(shape.subspan(first));
    if (split == first) {
      break;
    }
    // A short stretch that was picked for being different is no baseline.
    const Values left =
        values.first(split).last(std::min(split, std::max(split - first, kLastCells)));
    const Values right = values.subspan(split);
    const LevelStep step{known.cells[split], median_level(left), median_level(right)};
    // What matters is how things stood at the time when they were slow.
    const auto end = static_cast<std::size_t>(
        std::ranges::lower_bound(known.cells, timeline.cell_at(timeline.after + timeline.blur())) -
        known.cells.begin());
    const Values since = right.first(std::max(end, split + kShortestLevel) - split);
    const std::size_t noise = noisy_cells(left, step);
    const double then = median_level(since.last(std::min(since.size(), kLastCells + noise)));
    const bool lasts = std::abs(then - step.after) < std::abs(then - step.before) &&
                       longest_stay(since, step.before, step.after) <= kLastCells + noise;
    if (lasts && timeline.is_between(step.cell) && passes(left, right, step)) {
      return with_doubt(step, known, split, static_cast<int>(noise));
    }
    first = split;
  }
  return std::nullopt;
}

/// Of the difference of the two medians, if the noise were normal and independent.
double standard_error(Values left, Values right, const LevelStep& step) {
  constexpr double kMedianOverMean = 1.2533;
  return kMedianOverMean *
         std::sqrt(robust_variance(left, step.before) / static_cast<double>(left.size()) +
                   robust_variance(right, step.after) / static_cast<double>(right.size()));
}

bool is_flat(Values values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

}  // namespace

double median_level(std::span<const float> levels) {
  Levels known;
  std::ranges::copy_if(levels, std::back_inserter(known), [](float x) { return !std::isnan(x); });
  if (known.empty()) {
    return kNoLevel;
  }
  const auto middle = known.begin() + std::ssize(known) / 2;
  std::ranges::nth_element(known, middle);
  return *middle;
}

double last_level(std::span<const float> levels) {
  std::size_t first = levels.size();
  for (std::size_t known = 0; first > 0 && known < kLastCells;) {
    known += std::isnan(levels[--first]) ? 0 : 1;
  }
  return median_level(levels.subspan(first));
}

std::optional<LevelStep> lasting_fall(const Levels& levels, const Timeline& timeline,
                                      double share) {
  // The best of a thousand splits of pure noise is about four standard errors.
  constexpr double kStandardErrors = 5;
  // A checkpoint may take this long.
  constexpr Seconds kShortestFall{300};
  const KnownLevels known(levels);
  if (is_flat(known.values)) {
    return std::nullopt;
  }
  return find_step(known, known.values, timeline,
                   [&](Values left, Values right, const LevelStep& step) {
                     const double fall = step.before - step.after;
                     return right.size() * timeline.step() >= kShortestFall && fall > 0 &&
                            fall >= share * step.before &&
                            fall >= kStandardErrors * standard_error(left, right, step) &&
                            right.size() > 2 * longest_stay(left, step.after, step.before);
                   });
}

std::optional<LevelStep> lasting_rise(const Levels& levels, const Timeline& timeline,
                                      double least) {
  constexpr double kLeastFactor = 5;
  if (std::ranges::none_of(levels, [&](float level) { return level >= least; })) {
    return std::nullopt;
  }
  const KnownLevels known(levels);
  // Counts of faults span many orders of magnitude.
  Levels shape = known.values;
  for (float& value : shape) {
    value = std::log(1 + value / static_cast<float>(least));
  }
  return find_step(known, shape, timeline, [&](Values left, Values, const LevelStep& step) {
    // One burst counts as one cell, and a short silence proves little.
    double earlier = least;
    for (const float value : left) {
      earlier += std::min<double>(value, step.after);
    }
    return step.after >= least &&
           step.after >= kLeastFactor * earlier / static_cast<double>(left.size());
  });
}

}  // namespace railfab
