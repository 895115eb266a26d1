#include "analysis/slowdown/timeline.h"

#include <algorithm>

namespace railfab {
namespace {

constexpr Seconds kShortestStep{60};
constexpr int kMarginCells = 30;
constexpr int kBlurCells = 3;

// A day keeps its minutes up to 4,096 links. All are far below Prometheus's 11,000 points a series.
Seconds step_for(Seconds period, std::size_t links) {
  constexpr double kMostCells = 1440;
  constexpr double kFewestCells = 60;
  constexpr double kMostLinkCells = 4096 * kMostCells;
  const double cells =
      std::clamp(kMostLinkCells / static_cast<double>(links + 1), kFewestCells, kMostCells);
  return std::max(1.0, std::ceil(period / kShortestStep / cells)) * kShortestStep;
}

}  // namespace

void overlay(Levels& levels, const Levels& others) {
  std::ranges::transform(levels, others, levels.begin(),
                         [](float own, float other) { return std::fmax(own, other); });
}

Timeline::Timeline(Instant good, Instant slow, std::size_t links)
    : before(good), after(slow), step_(step_for(slow - good, links)) {
  lay_out();
}

Timeline::Timeline(const Timeline& finer, Seconds step)
    : before(finer.before), after(finer.after), step_(step) {
  lay_out();
}

void Timeline::lay_out() {
  start_ = std::chrono::floor<std::chrono::seconds>(before) - kMarginCells * step_;
  cells_ = static_cast<int>(std::ceil((after - before) / step_)) + 2 * kMarginCells;
}

int Timeline::cell_at(Instant time) const {
  return static_cast<int>(std::clamp(position(time), 0.0, static_cast<double>(cells_)));
}

bool Timeline::is_between(int cell) const {
  return start_of(cell) >= before - blur() && start_of(cell) <= after + blur();
}

Seconds Timeline::blur() const {
  // A query repeats a sample for five minutes.
  constexpr Seconds kLeast{300};
  return std::max(kLeast, kBlurCells * step_);
}

}  // namespace railfab
