#include "front/report/comparison_report.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/study/verdict.h"
#include "front/report/json.h"
#include "front/report/prediction_report.h"
#include "front/report/table.h"

namespace railfab {
namespace {

// Bus bandwidth for a collective; otherwise the time, in the unit that `simulate` prints.
double figure_of(const Prediction& prediction, const SizeResult& result, Seconds time) {
  if (prediction.collective) {
    return prediction.busbw_GBps(result, time);
  }
  return prediction.job.empty() ? Microseconds{time}.count()
                                : std::chrono::duration<double, std::milli>{time}.count();
}

std::string change_cell(double figure, double before, bool is_too_close) {
  const double percent = before == 0 ? 0 : 100 * (figure / before - 1);
  const std::string change = std::abs(percent) < 0.05 ? "none" : fmt::format("{:+.1f}%", percent);
  return is_too_close ? change + ", too close to call" : change;
}

std::vector<std::string> labels_of(const Comparison& comparison,
                                   const std::vector<std::size_t>& cases) {
  std::vector<std::string> labels;
  labels.reserve(cases.size());
  for (const std::size_t index : cases) {
    labels.push_back(comparison[index].label);
  }
  return labels;
}

std::string verdict_line(const Comparison& comparison, ComparedFigure at) {
  auto [best, tied] = verdict_on(comparison, at);
  if (tied.empty()) {
    return comparison.size() > 1 ? fmt::format("Fastest: {}\n", printable(comparison[best].label))
                                 : "";
  }
  tied.insert(std::ranges::lower_bound(tied, best), best);
  return printable(fmt::format("Fastest, too close to call: {}",
                               fmt::join(labels_of(comparison, tied), " | "))) +
         '\n';
}

std::string comparison_title(const Prediction& prediction, std::size_t size) {
  if (prediction.collective == nullptr) {
    return prediction.job.empty()
               ? "flows: predicted end of the last, in us"
               : fmt::format("job {}: predicted time, in ms", printable(prediction.job));
  }
  return fmt::format("{} at {}: predicted bus bandwidth in GB/s", prediction.collective->name,
                     to_text(prediction.results[size].size));
}

std::string comparison_table(const Comparison& comparison, ComparedFigure at) {
  const Prediction& first = comparison.front().predictions[at.workload];
  const char* range = first.collective ? "range" : "";
  const char* algorithm = first.collective ? "algorithm" : "";
  std::vector<Row> rows{
      {"", "GPUs", "switches", "mean", "p5", "p95", range, "bound", algorithm, "limit", "change"}};
  const ComparedCase* above = nullptr;
  double before = 0;
  for (const ComparedCase& item : comparison) {
    const Prediction& prediction = item.predictions[at.workload];
    const SizeResult& result = prediction.results[at.size];
    const auto figure = [&](Seconds time) { return figure_of(prediction, result, time); };
    const auto cell = [](double value) {
      return value < 1 ? fmt::format("{:.3g}", value) : fmt::format("{:.1f}", value);
    };
    const double mean = figure(result.time.mean);
    const auto [low, high] = std::minmax({figure(result.time.p5), figure(result.time.p95)});
    rows.push_back({printable(item.label), with_commas(prediction.ranks),
                    with_commas(item.switches), cell(mean), cell(low), cell(high),
                    busbw_range(prediction, result), cell(figure(result.least_time)),
                    algorithm_name(result), result.limit.kind,
                    above ? change_cell(mean, before, is_too_close(*above, item, at)) : ""});
    above = &item;
    before = mean;
  }
  return fmt::format("{}\n{}{}\n", comparison_title(first, at.size),
                     format_table("lrrrrrrrlll", rows), verdict_line(comparison, at));
}

std::string comparison_notes(const Comparison& comparison) {
  std::string text;
  for (const ComparedCase& item : comparison) {
    for (const Prediction& prediction : item.predictions) {
      for (const std::string& note : prediction.notes) {
        text += text.find(note) == std::string::npos ? note_line(note) : "";
      }
    }
  }
  return text;
}

}  // namespace

Json comparison_json(const Comparison& comparison) {
  Json cases = Json::array();
  for (const ComparedCase& item : comparison) {
    Json predictions = Json::array();
    for (const Prediction& prediction : item.predictions) {
      predictions.push_back(prediction_json(prediction));
    }
    cases.push_back({{"label", item.label},
                     {"topology", item.topology},
                     {"switches", item.switches},
                     {"predictions", predictions}});
  }
  Json verdicts = Json::array();
  for (const ComparedFigure at : figures_of(comparison)) {
    for (std::size_t index = 0; index < comparison.size(); ++index) {
      cases[index]["predictions"][at.workload]["results"][at.size]["too_close_to_previous"] =
          index == 0 ? Json() : Json(is_too_close(comparison[index - 1], comparison[index], at));
    }
    const Verdict verdict = verdict_on(comparison, at);
    const Json& best = cases[verdict.best]["predictions"][at.workload];
    verdicts.push_back({{"collective", best["collective"]},
                        {"job", best.value("job", Json())},
                        {"size_bytes", best["results"][at.size]["size_bytes"]},
                        {"fastest", comparison[verdict.best].label},
                        {"too_close_to_call", !verdict.too_close.empty()},
                        {"close_cases", labels_of(comparison, verdict.too_close)}});
  }
  return {{"cases", cases}, {"verdicts", verdicts}};
}

std::string format_comparison(const Comparison& comparison, Format format) {
  if (format == Format::json) {
    return document(comparison_json(comparison));
  }
  std::string text;
  for (const ComparedFigure at : figures_of(comparison)) {
    text += comparison_table(comparison, at);
  }
  return text +
         "p5 and p95 are over trials; a range should hold nine in ten measurements;\n"
         "bound is the capacity bound; change is from the row above. On the same hardware and\n"
         "algorithm the model errs alike, so such cases are told apart by p5 to p95, not by "
         "range.\n" +
         comparison_notes(comparison);
}

}  // namespace railfab
