#include "front/report/sweep_results.h"

#include <set>

#include "core/csv_writer.h"
#include "front/report/json.h"

namespace railfab {
namespace {

constexpr std::size_t kMostPointWarnings = 10;

Diagnostic diagnostic_in(const Json& json) {
  const auto number = [&](const char* key) {
    return json.at(key).is_null() ? 0 : json.at(key).get<int>();
  };
  const Json& file = json.at("file");
  return {json.at("code").get<std::string>(),
          {file.is_null() ? "" : file.get<std::string>(), number("line"), number("column")},
          json.at("cause").get<std::string>(),
          json.at("fix").get<std::string>()};
}

SweptFigure figure_in(Json fields, const Json& design) {
  fields.update(design);
  fields["job"] = fields.value("name", Json());
  fields["bottleneck"] = Json(fields.at("bottleneck").at("kind"));
  if (const Json training = fields["training"]; training.is_object()) {
    fields["tokens_per_second"] = training.at("tokens_per_second");
  }
  if (const Json counters = fields["counters"]; counters.is_object()) {
    fields.update(counters);
  }
  SweptFigure figure{.job = fields["job"].is_null() ? "" : fields["job"].get<std::string>(),
                     .size_bytes = fields.value("size_bytes", std::int64_t{0}),
                     .time_us = fields.at("time_us").get<double>()};
  if (fields["busbw_GBps"].is_number()) {
    figure.busbw_GBps = fields["busbw_GBps"].get<double>();
  }
  for (const char* column : kSweepColumns) {
    const Json& cell = fields[column];
    if (cell.is_string()) {
      figure.cells.push_back(as_text(cell.get<std::string>()));
    } else {
      figure.cells.push_back(cell.is_null() ? "" : cell.dump());
    }
  }
  return figure;
}

void read_outcome(const Json& json, SweptPoint& point) {
  if (json.contains("error")) {
    point.error = diagnostic_in(json.at("error"));
    return;
  }
  const Json& design = json.at("design");
  point.switches = design.at("switches").get<int>();
  point.cost_usd = design.at("cost_usd").get<double>();
  point.power_w = design.at("power_w").get<double>();
  point.has_placeholder_prices = design.at("placeholder_prices").get<bool>();
  const Json& prediction = json.at("prediction");
  for (const Json& row : prediction.at(prediction.contains("jobs") ? "jobs" : "results")) {
    point.figures.push_back(figure_in(row, design));
  }
}

}  // namespace

std::vector<const SweptFigure*> SweptPoint::headline() const {
  std::vector<const SweptFigure*> chosen;
  for (const SweptFigure& figure : figures) {
    if (!figure.job.empty() || &figure == &figures.back()) {
      chosen.push_back(&figure);
    }
  }
  return chosen;
}

std::size_t SweepResults::failures() const {
  return std::ranges::count_if(points,
                               [](const SweptPoint& point) { return point.error.has_value(); });
}

SweepResults read_sweep_results(const StudyGrid& grid, std::vector<std::string> outcomes,
                                const std::string& folder, Warnings& warnings) {
  SweepResults results{grid, folder, std::vector<SweptPoint>(grid.points())};
  std::set<std::string> said;
  for (std::size_t index = 0; index < results.points.size(); ++index) {
    SweptPoint& point = results.points[index];
    point.labels = grid.labels_of(index);
    point.outcome = index < outcomes.size() ? std::move(outcomes[index]) : "";
    try {
      const Json json = Json::parse(point.outcome);
      read_outcome(json, point);
      for (const Json& warning : json.value("warnings", Json::array())) {
        if (said.size() < kMostPointWarnings && said.insert(warning.dump()).second) {
          warnings.push_back(diagnostic_in(warning));
        }
      }
    } catch (const Json::exception&) {
      throw InputError({"damaged_file",
                        {folder + '/' + std::string(kSweepDatabaseName)},
                        "the outcome of point " + std::to_string(index + 1) + " is damaged",
                        "delete its row from the table 'points', and it runs again"});
    }
  }
  return results;
}

}  // namespace railfab
