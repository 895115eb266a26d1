#include "front/report/svg_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "front/report/markup.h"

namespace railfab {
namespace {

// Okabe and Ito's colours for colour-blind readers, without the yellow, which is faint on white.
constexpr std::array kChartColours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                   "#56b4e9", "#cc79a7", "#000000"};
// A circle, a square, a triangle, a diamond and a cross. Their number shares no factor with that of
// the colours, so that no pair repeats.
constexpr std::array kChartShapes{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "m-4-4h8v8h-8z",
                                  "m0-5.5l5.5 9.5h-11z", "m0-6l6 6-6 6-6-6z",
                                  "m-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z"};
constexpr const char* kFaintInk = "#555555";

// In pixels. A character is about 0.6 of the font's size wide.
constexpr double kChartWidth = 800;
constexpr double kPlotLeft = 80;
constexpr double kPlotRight = 770;
constexpr double kPlotTop = 50;
constexpr double kPlotBottom = 370;
constexpr double kLineHeight = 18;
constexpr double kCharacterWidth = 7.2;
constexpr double kWidestDodge = 12;

constexpr std::size_t kLongestChartLine = 95;
constexpr std::size_t kLongestCategory = 24;
constexpr std::size_t kMostCategoryLabels = 32;

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

std::string cut_to(const std::string& text, std::size_t characters) {
  const std::string cut = fmt::format("{:.{}}", text, characters);
  return cut.size() < text.size() ? cut + "…" : text;
}

struct TickScale {
  double first = 0;
  double step = 1;
  int steps = 1;

  double share(double value) const { return (value - first) / (step * steps); }
  std::string label(int tick) const { return fmt::format("{:.10g}", first + tick * step); }
};

/// About five steps of 1, 2 or 5 times a power of ten.
TickScale scale_over(double least, double most) {
  const double rough = (most > least ? most - least : std::max(most, 1.0)) / 5;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double multiple : {5.0, 2.0, 1.0}) {
    step = multiple * power >= rough ? multiple * power : step;
  }
  const double first = step * std::floor(least / step);
  return {first, step, std::max(static_cast<int>(std::ceil((most - first) / step)), 1)};
}

class ChartDrawing {
 public:
  explicit ChartDrawing(const Chart& chart) : chart_(chart), svg_(tree_.append_child("svg")) {
    double least_x = INFINITY;
    double most_x = 0;
    double most_y = 0;
    for (const ChartSeries& series : chart.series) {
      for (const ChartMark& mark : series.marks) {
        least_x = std::min(least_x, mark.x);
        most_x = std::max(most_x, mark.x);
        most_y = std::max(most_y, mark.high);
      }
    }
    // Room for the marks at either end.
    const double margin = (most_x - least_x) / 50;
    x_ = chart.categories.empty() ? scale_over(std::max(least_x - margin, 0.0), most_x + margin)
                                  : TickScale{-0.5, 1, static_cast<int>(chart.categories.size())};
    y_ = scale_over(0, most_y);
  }

  std::string draw() {
    add_element(svg_, "title", chart_.title);
    add("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
    set_attribute(text(kPlotLeft, 28, cut_to(chart_.title, kLongestChartLine)), "font-weight",
                  "bold");
    draw_y_axis();
    double bottom = draw_x_axis() + kLineHeight / 2;
    for (std::size_t index = 0; index < chart_.series.size(); ++index) {
      draw_series(index);
      if (const std::string& name = chart_.series[index].name; !name.empty()) {
        bottom += kLineHeight;
        shape(index, kPlotLeft + 6, bottom - 4);
        text(kPlotLeft + 20, bottom, cut_to(name, kLongestChartLine));
      }
    }
    for (const std::string& note : chart_.notes) {
      bottom += kLineHeight;
      set_attribute(text(kPlotLeft, bottom, cut_to(note, kLongestChartLine)), "fill", kFaintInk);
    }
    const std::string height = pixels(bottom + kLineHeight);
    set_all(svg_, {{"xmlns", "http://www.w3.org/2000/svg"},
                   {"width", pixels(kChartWidth)},
                   {"height", height},
                   {"viewBox", fmt::format("0 0 {} {}", kChartWidth, height)},
                   {"role", "img"},
                   {"font-family", "sans-serif"},
                   {"font-size", "12"}});
    return markup_text(tree_, pugi::format_indent);
  }

 private:
  using Attributes = std::initializer_list<std::pair<const char*, std::string_view>>;

  static void set_all(pugi::xml_node element, Attributes attributes) {
    for (const auto& [name, value] : attributes) {
      set_attribute(element, name, value);
    }
  }

  pugi::xml_node add(const char* name, Attributes attributes, std::string_view content = "") {
    const pugi::xml_node element = add_element(svg_, name, content);
    set_all(element, attributes);
    return element;
  }

  pugi::xml_node text(double x, double y, const std::string& words, const char* anchor = "start") {
    return add("text", {{"x", pixels(x)}, {"y", pixels(y)}, {"text-anchor", anchor}}, words);
  }

  void turned_text(double x, double y, const std::string& words, const char* anchor, int degrees) {
    set_attribute(text(x, y, words, anchor), "transform",
                  fmt::format("rotate({} {:.1f} {:.1f})", degrees, x, y));
  }

  void stroke(const std::string& path, const char* colour) {
    add("path", {{"d", path}, {"fill", "none"}, {"stroke", colour}});
  }

  pugi::xml_node shape(std::size_t series, double x, double y) {
    return add(
        "path",
        {{"d", fmt::format("M{:.1f} {:.1f}{}", x, y, kChartShapes[series % kChartShapes.size()])},
         {"fill", kChartColours[series % kChartColours.size()]}});
  }

  double across(double x) const { return std::lerp(kPlotLeft, kPlotRight, x_.share(x)); }
  double up(double y) const { return std::lerp(kPlotBottom, kPlotTop, y_.share(y)); }
  double category_width() const { return (kPlotRight - kPlotLeft) / x_.steps; }

  void draw_y_axis() {
    for (int tick = 0; tick <= y_.steps; ++tick) {
      const double y = up(tick * y_.step);
      stroke(fmt::format("M{} {:.1f}H{}", kPlotLeft, y, kPlotRight),
             tick == 0 ? kFaintInk : "#dddddd");
      text(kPlotLeft - 8, y + 4, y_.label(tick), "end");
    }
    turned_text(kLineHeight, (kPlotTop + kPlotBottom) / 2, chart_.y_title, "middle", -90);
  }

  /// Returns where it ends.
  double draw_x_axis() {
    std::vector<std::pair<double, std::string>> ticks;
    const std::size_t stride = chart_.categories.size() / kMostCategoryLabels + 1;
    for (std::size_t index = 0; index < chart_.categories.size(); index += stride) {
      ticks.emplace_back(across(static_cast<double>(index)),
                         cut_to(chart_.categories[index], kLongestCategory));
    }
    for (int tick = 0; chart_.categories.empty() && tick <= x_.steps; ++tick) {
      ticks.emplace_back(across(x_.first + tick * x_.step), x_.label(tick));
    }
    double widest = 0;
    for (const auto& [x, label] : ticks) {
      widest = std::max(widest, kCharacterWidth * static_cast<double>(label.size()));
    }
    const bool is_crowded = widest > category_width() * static_cast<double>(stride);
    for (const auto& [x, label] : ticks) {
      stroke(fmt::format("M{:.1f} {}v5", x, kPlotBottom), kFaintInk);
      if (is_crowded) {
        turned_text(x + 4, kPlotBottom + 14, label, "end", -45);
      } else {
        text(x, kPlotBottom + kLineHeight, label, "middle");
      }
    }
    const double bottom = kPlotBottom + 2.2 * kLineHeight + (is_crowded ? widest * M_SQRT1_2 : 0);
    text((kPlotLeft + kPlotRight) / 2, bottom, cut_to(chart_.x_title, kLongestChartLine), "middle");
    return bottom;
  }

  void draw_series(std::size_t index) {
    // Within a category, series stand side by side, so that equal values hide nothing.
    const auto count = static_cast<double>(chart_.series.size());
    const double dodge = chart_.categories.empty() || chart_.has_lines
                             ? 0
                             : std::min(kWidestDodge, 0.8 * category_width() / count) *
                                   (static_cast<double>(index) - (count - 1) / 2);
    const char* colour = kChartColours[index % kChartColours.size()];
    std::string line;
    for (const ChartMark& mark : chart_.series[index].marks) {
      const double x = across(mark.x) + dodge;
      line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', x, up(mark.y));
      if (mark.high > mark.low) {
        stroke(fmt::format("M{:.1f} {:.1f}V{:.1f}", x, up(mark.low), up(mark.high)), colour);
      }
      add_element(shape(index, x, up(mark.y)), "title", mark.tip);
      if (!mark.tag.empty()) {
        text(x - 7, up(mark.y) - 7, mark.tag, "end");
      }
    }
    if (chart_.has_lines) {
      stroke(line, colour);
    }
  }

  const Chart& chart_;
  pugi::xml_document tree_;
  pugi::xml_node svg_;
  TickScale x_;
  TickScale y_;
};

}  // namespace

std::string chart_svg(const Chart& chart) { return ChartDrawing(chart).draw(); }

}  // namespace railfab
