#include "front/report/build_report.h"

#include <fmt/core.h>

#include "front/report/comparison_report.h"
#include "front/report/design_report.h"
#include "front/report/json.h"
#include "front/report/prediction_report.h"
#include "front/report/render_report.h"
#include "front/report/table.h"

namespace railfab {

namespace {

std::string headline_table(const std::vector<Prediction>& curves) {
  std::vector<Row> rows{{"", "size", "predicted", "range", "bound", "bottleneck"}};
  for (const Prediction& curve : curves) {
    const SizeResult& result = curve.results.back();
    rows.push_back({std::string(curve.collective->name), to_text(result.size),
                    fmt::format("{:.1f}", curve.busbw_GBps(result, result.time.mean)),
                    busbw_range(curve, result),
                    fmt::format("{:.1f}", curve.busbw_GBps(result, result.least_time)),
                    result.limit.description});
  }
  return "\nBus bandwidth in GB/s\n" + format_table("lrrrrl", rows);
}

std::string list_outputs(const std::string& folder, const std::vector<File>& files) {
  const std::string prefix = printable(folder) + (folder.ends_with('/') ? "" : "/");
  return "\nResults are in " + prefix + '\n' + written_file_rows(prefix, files);
}

}  // namespace

Json overview_json(const Overview& overview) {
  Json curves = Json::array();
  for (const Prediction& curve : overview.curves) {
    curves.push_back(prediction_json(curve));
  }
  return {
      {"curves", curves},
      {"comparison", overview.comparison.empty() ? Json() : comparison_json(overview.comparison)},
      {"notes", overview.notes}};
}

std::string format_build(const Cluster& cluster, const Plant& plant, const Overview& overview,
                         const std::string& folder, const std::vector<File>& files, Format format) {
  if (format == Format::json) {
    Json json{{"design", design_json(cluster, plant)}};
    json.update(overview_json(overview));
    json["output"] = folder;
    return document(json);
  }
  std::string text = format_design(cluster, plant, format);
  text += overview.curves.empty() ? "" : headline_table(overview.curves);
  text += overview.comparison.empty() ? "" : '\n' + format_comparison(overview.comparison, format);
  for (const auto& note : overview.notes) {
    text += fmt::format("\n{}\n", note);
  }
  return text + list_outputs(folder, files);
}

}  // namespace railfab
