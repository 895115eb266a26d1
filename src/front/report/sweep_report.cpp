#include "front/report/sweep_report.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <map>

#include "core/csv_writer.h"
#include "front/report/json.h"
#include "front/report/messages.h"
#include "front/report/sweep_outcome.h"

namespace railfab {
namespace {

constexpr std::size_t kMostSweepRows = 64;
constexpr std::size_t kMostSweepErrors = 10;

std::string in_results_folder(const SweepResults& results, std::string_view name) {
  return std::filesystem::path(results.folder) / name;
}

Json sweep_json(const SweepResults& results, std::size_t reused, const std::vector<File>& files) {
  Json json{{"done", results.points.size() - results.failures()},
            {"failed", results.failures()},
            {"reused", reused},
            {"output", results.folder},
            {"files", Json::array({kSweepDatabaseName})}};
  for (const File& file : files) {
    json["files"].push_back(file.path);
  }
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const SweptPoint& point = results.points[index];
    Json entry{{"point", index + 1},
               {"labels", Json::parse(point_labels(results.grid, index))},
               {"status", point.error ? "failed" : "done"}};
    entry.update(Json::parse(point.outcome));
    json["points"].push_back(std::move(entry));
  }
  return json;
}

Row figure_cells(const SweptPoint& point, const SweptFigure& figure) {
  return {with_commas(point.switches),
          fmt::format("{:.2f}", point.cost_usd / 1e6),
          fmt::format("{:.1f}", point.power_w / 1e3),
          figure.busbw_GBps ? to_text(Bytes{figure.size_bytes}) : figure.job,
          fmt::format("{:.1f}", figure.time_us),
          figure.busbw_GBps ? fmt::format("{:.2f}", *figure.busbw_GBps) : ""};
}

std::string sweep_table(const SweepResults& results) {
  std::vector<Row> rows{names_in(results.grid.axes)};
  const auto finish_row = [&](const Row& cells) {
    rows.back().insert(rows.back().end(), cells.begin(), cells.end());
  };
  finish_row({"switches", "cost ($M)", "kW", "size or job", "time (us)", "busbw (GB/s)"});
  std::size_t shown = 0;
  for (; shown < results.points.size() && rows.size() <= kMostSweepRows; ++shown) {
    const SweptPoint& point = results.points[shown];
    if (point.error) {
      rows.push_back(point.labels);
      finish_row({"failed"});
    }
    for (const SweptFigure* figure : point.headline()) {
      rows.push_back(point.labels);
      finish_row(figure_cells(point, *figure));
    }
  }
  const auto hidden = static_cast<std::int64_t>(results.points.size() - shown);
  return format_table(std::string(results.grid.axes.size(), 'l') + "rrrrrr", rows) +
         (hidden > 0 ? fmt::format("... and {}.\n", counted(hidden, "more point")) : "");
}

/// A spreadsheet would turn `3:1` into a time and `2.20` into 2.2, but shows `4` and `400G` as is.
std::string label_cell(const std::string& label) {
  const std::string_view digits(label.data(), label.find_last_not_of("KMGT") + 1);
  double number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return fmt::format("{:.11g}", number) == digits && digits.find('e') == std::string_view::npos
             ? label
             : as_text(label);
}

std::string point_title(const SweepResults& results, std::size_t index) {
  std::vector<std::string> parts;
  for (const std::string& label : results.points[index].labels) {
    parts.push_back(results.grid.axes[parts.size()].name + '=' + label);
  }
  return fmt::format("Point {}", index + 1) +
         (parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", ")));
}

}  // namespace

std::string format_sweep(const SweepResults& results, std::size_t reused,
                         const std::vector<File>& files, Format format) {
  if (format == Format::json) {
    return document(sweep_json(results, reused, files));
  }
  const auto failed = static_cast<std::int64_t>(results.failures());
  return fmt::format(
      "Predictions, with the network's cost and power\n\n{}\n{}{} done, {} failed.\n"
      "Wrote {}, {} and {}.\n",
      sweep_table(results),
      std::ranges::any_of(results.points, &SweptPoint::has_placeholder_prices)
          ? "Costs rest on placeholder prices; give your own under catalog.prices.\n"
          : "",
      counted(std::ssize(results.points) - failed, "point"), with_commas(failed),
      printable(in_results_folder(results, kSweepDatabaseName)), kSweepCsvName,
      counted(std::ssize(files) - 1, "plot"));
}

std::string sweep_failures(const SweepResults& results) {
  std::map<std::string, std::vector<std::size_t>> points_by_error;
  std::vector<std::string> errors;
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    if (const auto& error = results.points[index].error) {
      const auto [entry, is_new] = points_by_error.try_emplace(format_diagnostic(*error, "error"));
      entry->second.push_back(index);
      if (is_new) {
        errors.push_back(entry->first);
      }
    }
  }
  std::string text;
  for (const std::string& error :
       std::span(errors).first(std::min(errors.size(), kMostSweepErrors))) {
    const auto& points = points_by_error.at(error);
    text +=
        fmt::format("{}{} failed:\n{}", point_title(results, points.front()),
                    points.size() > 1 ? fmt::format(" and {} more", points.size() - 1) : "", error);
  }
  return text + (errors.size() > kMostSweepErrors
                     ? fmt::format("{} has the other errors.\n", kSweepCsvName)
                     : "");
}

std::string sweep_csv(const SweepResults& results) {
  std::string csv;
  const auto add_row = [&](std::string_view point, const Row& labels, std::string_view status,
                           const Row& cells, std::string_view code, std::string_view cause) {
    append_csv_cell(csv, point);
    for (const std::string& label : labels) {
      append_csv_cell(csv, label_cell(label));
    }
    append_csv_cell(csv, status);
    for (const std::string& cell : cells) {
      append_csv_cell(csv, cell);
    }
    append_csv_row(csv, {code, cause});
  };
  add_row("point", names_in(results.grid.axes), "status",
          Row(kSweepColumns.begin(), kSweepColumns.end()), "error_code", "error");
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    const SweptPoint& point = results.points[index];
    const std::string number = std::to_string(index + 1);
    if (point.error) {
      add_row(number, point.labels, "failed", Row(kSweepColumns.size()), point.error->code,
              printable(point.error->cause));
    }
    for (const SweptFigure& figure : point.figures) {
      add_row(number, point.labels, "done", figure.cells, "", "");
    }
  }
  mark_as_utf8(csv);
  return csv;
}

}  // namespace railfab
