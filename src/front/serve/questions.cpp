#include "front/serve/questions.h"

#include "analysis/study/timed_faults.h"
#include "front/serve/diagnostics_json.h"
#include "front/serve/serve_limits.h"
#include "system/os/usable_memory.h"

namespace railfab {
namespace {

struct QuestionDetails {
  std::string spec;
  std::vector<std::string> sets;
  std::vector<std::string> faults;
  PageQuery query;
};

QuestionDetails read_details(const std::string& text) {
  // Nothing lies deeper than a query's values, and copying deep JSON would overflow the stack.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 2) {
      throw InputError({.code = "usage", .cause = "the request is nested too deeply"});
    }
    return true;
  };
  try {
    const auto json = nlohmann::ordered_json::parse(text, is_shallow);
    const std::vector<std::string> none;
    QuestionDetails details{json.at("spec"), json.value("set", none), json.value("faults", none),
                            json.value("query", PageQuery{})};
    if (details.faults.size() > kMostServedFaults) {
      throw InputError({.code = "limit",
                        .cause = "there are over " + counted(kMostServedFaults, "fault"),
                        .fix = "clear some"});
    }
    return details;
  } catch (const Json::exception& error) {
    throw InputError({"usage", {}, std::string("bad request: ") + error.what(), "reload the page"});
  }
}

// An edit can remove a device that was failed.
std::string answer_check(const ServedDesign& design, const std::vector<std::string>& faults,
                         Progress& progress) {
  Json lost = Json::array();
  for (const Text& fault : as_flag_values(faults, "--fail")) {
    progress.check();
    try {
      read_faults(design.cluster, {fault});
    } catch (const InputError&) {
      lost.push_back(fault.value);
    }
  }
  const ServerSpec& servers = design.cluster.spec.servers;
  return document({{"name", design.cluster.spec.name},
                   {"servers", servers.count.value},
                   {"max_count", servers.max_count.value},
                   {"gpus_per_server", servers.gpus.value},
                   {"warnings", diagnostics_json(design.warnings)},
                   {"lost_faults", lost}});
}

using AnyAnswer = std::function<DesignAnswer>;

std::vector<Named<AnyAnswer>> design_answers() {
  std::vector<Named<AnyAnswer>> answers{{"live-queues", answer_queues},
                                        {"live-growth", answer_growth},
                                        {"live-diagnosis", answer_diagnosis},
                                        {"live-download", answer_download}};
  for (const auto parts : {result_parts, fabric_parts}) {
    for (const PagePart& part : parts()) {
      answers.push_back({part.name, [part](const DesignQuestion& question, Progress& progress) {
                           return part.make(question.model, question.query, progress);
                         }});
    }
  }
  return answers;
}

}  // namespace

std::string answer(const PageQuestion& question, const StartingSpec& start, DesignCache& designs,
                   Progress& progress) {
  if (question.name == "live-start") {
    return answer_start(start);
  }
  const QuestionDetails details = read_details(question.details);
  const auto design = designs.design(details.spec, details.sets, progress);
  progress.report("", 0);
  if (question.name == "live-check") {
    return answer_check(*design, details.faults, progress);
  }
  PageModel model{.deployment = design->deployment,
                  .options = {.memory = usable_memory()},
                  .warnings = design->warnings,
                  .is_live = true};
  std::vector<Attachment> attachments;
  for (const File& file : question.attachments) {
    Warnings told_on_dropping;
    attachments.push_back(read_attachment(file.path, file.content, told_on_dropping));
  }
  model.attachments = attachments;
  apply_faults(design->cluster, {.failed = as_flag_values(details.faults, "--fail")},
               model.options);
  const auto answers = design_answers();
  return choose({question.name}, "the part", answers)
      .value({start, details.spec, details.sets, model, details.query, question.dropped}, progress);
}

}  // namespace railfab
