// The first screen and the standard predictions.
#include <fmt/core.h>

#include <set>

#include "analysis/study/failures.h"
#include "analysis/study/overview.h"
#include "front/page/result_json.h"
#include "front/report/failures_report.h"

namespace railfab {
namespace {

constexpr std::size_t kMostWarningsShown = 50;
/// The survey passes over every link many times for each kind of failure.
constexpr std::size_t kMostLinksInQuickSurvey = 1 << 20;

/// Each once, though every prediction warns of NCCL's settings anew.
Json distinct_warnings_json(const PageModel& model) {
  Warnings all = model.warnings;
  settings_for(model.cluster().spec, model.options, all);
  std::set<std::string_view> causes;
  Json warnings = Json::array();
  for (const Diagnostic& warning : all) {
    if (causes.insert(warning.cause).second) {
      warnings.push_back({{"cause", warning.cause}, {"fix", warning.fix}});
    }
  }
  return warnings;
}

std::string summary_part(const PageModel& model, const PageQuery& /*query*/,
                         Progress& /*progress*/) {
  Json warnings = distinct_warnings_json(model);
  const std::size_t warning_count = warnings.size();
  keep_first_items(warnings, kMostWarningsShown);
  const Json design = design_json(model.cluster(), model.deployment.plant);
  std::int64_t switches = 0;
  for (const Json& network : design.at("fabrics")) {
    switches += network.at("switches").get<std::int64_t>();
  }
  return compact_json({{"version", RAILFAB_VERSION},
                       {"design", design},
                       {"switches", switches},
                       {"warnings", warnings},
                       {"warning_count", warning_count}});
}

Prediction healthy_headline(const PageModel& model, Progress& progress) {
  const CollectiveRun run = standard_runs().front();
  if (model.overview != nullptr && !model.overview->curves.empty() &&
      model.overview->curves.front().collective == run.collective) {
    Prediction curve = model.overview->curves.front();
    curve.results = {curve.results.back()};
    return curve;
  }
  Warnings in_the_summary;
  return predict_collective(model.cluster(), run, quick_and_healthy(model), in_the_summary,
                            progress);
}

/// As `railfab failures` has it: the job starts again on the servers that are left.
Json headline_under_faults(const PageModel& model, Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  RunOptions options = quick_and_healthy(model);
  options.conditions = model.options.conditions;
  const Damage damage =
      DamageGauge(fabric, place_servers(fabric, {}, options.seed)).measure(options.conditions);
  Json json{{"gpus_cut_off", damage.gpus_cut_off},
            {"bisection_share", json_number(damage.networks[kBackend].bisection)},
            {"prediction", nullptr},
            {"obstacle", nullptr}};
  if (damage.restart_servers.empty()) {
    json["obstacle"] = "no server is left with all of its GPUs and NICs";
    return json;
  }
  CollectiveRun run = standard_runs().front();
  run.servers = damage.restart_servers;
  try {
    Warnings in_the_summary;
    json["prediction"] = prediction_json(
        predict_collective(model.cluster(), run, options, in_the_summary, progress));
  } catch (const InfeasibleError& error) {
    json["obstacle"] = error.diagnostic().cause;
  } catch (const TooLarge& error) {
    json["obstacle"] = error.diagnostic().cause;
  }
  return json;
}

std::string headline_part(const PageModel& model, const PageQuery& /*query*/, Progress& progress) {
  return compact_json(
      {{"healthy", prediction_json(healthy_headline(model, progress))},
       {"failed",
        model.options.conditions.is_healthy() ? Json() : headline_under_faults(model, progress)}});
}

std::string predictions_part(const PageModel& model, const PageQuery& /*query*/,
                             Progress& progress) {
  Warnings in_the_summary;
  return compact_json(overview_json(
      model.overview != nullptr
          ? *model.overview
          : make_overview(model.cluster(), quick_and_healthy(model), in_the_summary, progress)));
}

std::string single_failures_part(const PageModel& model, const PageQuery& /*query*/,
                                 Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  if (fabric.links.size() > kMostLinksInQuickSurvey) {
    throw TooLarge({.code = "limit",
                    .cause = fmt::format("with over {} links the survey is not quick; 'railfab "
                                         "failures' runs it",
                                         with_commas(kMostLinksInQuickSurvey))});
  }
  Warnings in_the_summary;
  FailureStudy study = survey_failures(model.cluster(), {.runs = {standard_runs().front()}},
                                       quick_and_healthy(model), in_the_summary, progress);
  for (FailureCase& row : study.cases) {
    row.damage.servers_hit.clear();
  }
  return compact_json(Json::parse(format_failures(fabric, study, Format::json)));
}

}  // namespace

std::vector<PagePart> result_parts() {
  return {{"summary", summary_part},
          {"headline", headline_part},
          {"predictions", predictions_part},
          {"single_failures", single_failures_part},
          {"floor", floor_part},
          {"rack_row", rack_row_part, offline_rack_rows},
          {"bom", bom_part},
          {"cables", cables_part},
          {"incast", incast_part},
          {"attachments", attachments_part}};
}

}  // namespace railfab
