// Runs beyond the standard predictions: those attached, and one small packet run.
#include <fmt/core.h>

#include "analysis/study/against.h"
#include "analysis/study/packet_trials.h"
#include "front/page/result_json.h"
#include "front/report/packet_run_report.h"

namespace railfab {
namespace {

constexpr int kIncastSenders = 8;
constexpr Bytes kIncastFlowSize{4 << 20};
/// The packet engine plans the plant and the buffers of the whole fabric before it starts.
constexpr std::size_t kMostLinksInQuickIncast = 1 << 15;

/// To rank 0, from GPUs spread evenly over the other scale-up domains.
std::vector<Flow> incast_flows(const Fabric& fabric) {
  const int first = fabric.servers.scale_up.gpus.value;
  const int others = fabric.gpu_count() - first;
  if (others <= 0) {
    throw InfeasibleError({.cause = "all GPUs share one scale-up domain, so they send no packets"});
  }
  const int senders = std::min(others, kIncastSenders);
  std::vector<Flow> flows;
  flows.reserve(kIncastSenders);
  for (int i = 0; i < senders; ++i) {
    flows.push_back({id_at<GpuId>(first + i * (others / senders)), GpuId{0}, kIncastFlowSize});
  }
  return flows;
}

/// Gives each run what `simulate --against` predicts for it, or the reason for none.
void add_predictions_of_log(const PageModel& model, const File& log, Json& runs,
                            Progress& progress) {
  AgainstLog against;
  Warnings about_guesses;
  try {
    against = predict_against(model.cluster().spec, log, {.options = quick_and_healthy(model)},
                              about_guesses, progress);
  } catch (const InputError& error) {
    against.skipped = {error.diagnostic()};
  } catch (const InfeasibleError& error) {
    against.skipped = {error.diagnostic()};
  }
  for (Json& run : runs) {
    const int line = run["line"].get<int>();
    const auto found = std::ranges::find(against.runs, line, &RunAgainstLog::line);
    if (found != against.runs.end()) {
      run["prediction"] = prediction_json(found->prediction);
      for (const Diagnostic& guess : about_guesses) {
        run["cautions"].push_back(guess.cause);
      }
    } else if (!against.skipped.empty()) {
      const auto own = std::ranges::find(against.skipped, line,
                                         [](const Diagnostic& why) { return why.where.line; });
      run["obstacle"] = (own == against.skipped.end() ? against.skipped.front() : *own).cause;
    }
  }
}

}  // namespace

std::string incast_part(const PageModel& model, const PageQuery& /*query*/, Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  if (fabric.links.size() > kMostLinksInQuickIncast) {
    throw TooLarge({.code = "limit",
                    .cause = fmt::format("with over {} links a packet run is not quick",
                                         with_commas(kMostLinksInQuickIncast))});
  }
  const std::vector<Flow> flows = incast_flows(fabric);
  RunOptions options = quick_and_healthy(model);
  options.trials = 1;
  options.threads = 1;
  options.packets = std::make_shared<PacketRun>(
      PacketRun{.options = {.records = true}, .keeps_unfinished = true});
  const Prediction prediction = predict_flows(model.cluster(), flows, options, progress);
  Warnings none;
  Json json = Json::parse(
      read_attachment("", format_packet_run(fabric, prediction, Format::json), none).json);
  json["flow_bytes"] = kIncastFlowSize.count;
  for (const Flow& flow : flows) {
    json["senders"].push_back(index_of(flow.source));
  }
  return compact_json(json);
}

std::string attachments_part(const PageModel& model, const PageQuery& /*query*/,
                             Progress& progress) {
  Json list = Json::array();
  for (const Attachment& attachment : model.attachments) {
    Json& json = list.emplace_back(Json::parse(attachment.json));
    if (!attachment.log.content.empty()) {
      add_predictions_of_log(model, attachment.log, json["runs"], progress);
    }
  }
  return compact_json(list);
}

}  // namespace railfab
