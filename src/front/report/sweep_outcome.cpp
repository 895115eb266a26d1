#include "front/report/sweep_outcome.h"

#include "front/report/json.h"
#include "front/report/messages.h"
#include "front/report/workload_report.h"

namespace railfab {
namespace {

Json message_json(const Diagnostic& message) {
  return Json::parse(errors_document(message)).at("errors").at(0);
}

std::string done_point_outcome(const SweptDesign& design, Json prediction,
                               const Warnings& warnings) {
  // These grow with the workload.
  prediction.erase("flows");
  prediction.erase("packet_run");
  const Network& backend = design.fabric.networks[kBackend];
  Json json{
      {"design",
       {{"gpus", design.fabric.gpu_count()},
        {"switches", design.fabric.is_internal(backend.links.first) ? 0 : backend.switches.size()},
        {"cost_usd", json_number(design.totals.network_cost.count)},
        {"power_w", json_number(design.totals.network_power.count)},
        {"placeholder_prices", design.totals.has_placeholder_prices}}},
      {"prediction", std::move(prediction)},
      {"warnings", Json::array()}};
  for (const Diagnostic& warning : warnings) {
    json["warnings"].push_back(message_json(warning));
  }
  return compact_json(json);
}

}  // namespace

std::string point_outcome(const SweptDesign& design, const Prediction& prediction,
                          const Warnings& warnings) {
  return done_point_outcome(design, prediction_json(prediction), warnings);
}

std::string point_outcome(const SweptDesign& design, const WorkloadPrediction& prediction,
                          const Warnings& warnings) {
  return done_point_outcome(
      design, Json::parse(format_workload(design.fabric, prediction, Format::json)), warnings);
}

std::string failed_point_outcome(const Diagnostic& error) {
  return compact_json({{"error", message_json(error)}});
}

std::string point_labels(const StudyGrid& grid, std::size_t point) {
  Json labels = Json::object();
  auto axis = grid.axes.begin();
  for (const std::string& label : grid.labels_of(point)) {
    labels[axis++->name] = label;
  }
  return compact_json(labels);
}

}  // namespace railfab
