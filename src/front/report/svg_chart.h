#pragma once
#include <string>
#include <vector>

namespace railfab {

struct ChartMark {
  double x = 0;
  double y = 0;
  /// The ends of its whisker.
  double low = 0;
  double high = 0;
  /// Written beside it.
  std::string tag;
  /// Shown under the pointer.
  std::string tip;
};

struct ChartSeries {
  std::string name;
  std::vector<ChartMark> marks;
};

struct Chart {
  std::string title;
  std::string x_title;
  std::string y_title;
  /// If there are any, a mark's x is an index into them.
  std::vector<std::string> categories;
  bool has_lines = false;
  std::vector<ChartSeries> series;
  /// Lines under the legend.
  std::vector<std::string> notes;
};

/// As many as can be told apart by colour and shape.
constexpr std::size_t kMostChartSeries = 21;

/// One file that needs no other. Values are not negative, and the y axis starts at 0.
std::string chart_svg(const Chart& chart);

}  // namespace railfab
