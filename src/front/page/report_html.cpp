#include <fmt/core.h>

#include "core/text.h"
#include "front/page/page.h"
#include "front/page/result_json.h"

namespace railfab {

std::string_view report_template();

namespace {

constexpr std::size_t kMostReportBytes = 5'000'000;
/// Kept back for the parts that must say why they are missing.
constexpr std::size_t kBytesForReasons = 50'000;
constexpr std::size_t kLongestReason = 400;

/// Without a '<', users' text cannot end the script element that holds it.
std::string script_safe(std::string json) { return replace_all(std::move(json), "<", "\\u003c"); }

std::string report_entry(const PagePart& part, const PageQuery& query, std::string_view field,
                         std::string_view json) {
  return script_safe(fmt::format(R"({{"name":"{}","query":{},"{}":{}}},)", part.name,
                                 compact_json(query), field, json));
}

std::string reason_entry(const PagePart& part, const PageQuery& query, const std::string& reason) {
  return report_entry(part, query, "error", compact_json(reason.substr(0, kLongestReason)));
}

std::string answer_entry(const PageModel& model, const PagePart& part, const PageQuery& query,
                         Progress& progress) {
  try {
    return report_entry(part, query, "value", part.make(model, query, progress));
  } catch (const InputError& error) {
    return reason_entry(part, query, error.diagnostic().cause);
  } catch (const InfeasibleError& error) {
    return reason_entry(part, query, error.diagnostic().cause);
  }
}

struct ReportAnswer {
  const PagePart* part = nullptr;
  PageQuery query;
  std::string entry;
  bool is_left_out = false;
};

/// Leaves out the largest answers until the rest fit, so that the first screen goes last.
void fit_answers(std::vector<ReportAnswer>& answers, std::size_t room) {
  std::vector<ReportAnswer*> smallest_first;
  smallest_first.reserve(answers.size());
  for (ReportAnswer& answer : answers) {
    smallest_first.push_back(&answer);
  }
  std::ranges::stable_sort(smallest_first, {},
                           [](const ReportAnswer* answer) { return answer->entry.size(); });
  std::size_t used = 0;
  for (ReportAnswer* answer : smallest_first) {
    used += answer->entry.size();
    answer->is_left_out = used > room;
  }
}

}  // namespace

std::string report_html(const PageModel& model, Progress& progress) {
  std::vector<PagePart> parts = result_parts();
  std::ranges::copy(fabric_parts(), std::back_inserter(parts));
  std::vector<ReportAnswer> answers;
  for (const PagePart& part : parts) {
    for (const PageQuery& query : part.offline_queries != nullptr ? part.offline_queries(model)
                                                                  : std::vector<PageQuery>(1)) {
      answers.push_back({&part, query, answer_entry(model, part, query, progress)});
    }
  }
  const std::size_t room = kMostReportBytes - report_template().size();
  fit_answers(answers, room - kBytesForReasons);

  std::string data = "[";
  std::string reasons;
  for (const ReportAnswer& answer : answers) {
    if (!answer.is_left_out) {
      data += answer.entry;
      continue;
    }
    const std::string reason = reason_entry(
        *answer.part, answer.query, "it would take the report over 5 MB; 'railfab serve' shows it");
    reasons += reasons.size() + reason.size() < kBytesForReasons ? reason : "";
  }
  data += reasons;
  data.back() = ']';
  return replace_all(std::string(report_template()), "@REPORT_DATA@", data);
}

}  // namespace railfab
