#include "front/report/slowdown_report.h"

#include <fmt/format.h>

#include "analysis/diagnose/examination.h"
#include "analysis/slowdown/cause_wording.h"
#include "core/host_list_writer.h"
#include "front/report/findings_report.h"
#include "front/report/json.h"

namespace railfab {
namespace {

Json slowed_json(const SlowedJob& slowed) {
  return {{"job", if_told(slowed.job.id)},
          {"name", if_told(slowed.job.name)},
          {"hosts", compact_host_list(slowed.job.nodes)},
          {"since", to_text(slowed.since)},
          {"measured_loss", json_number(slowed.loss())},
          {"measured_by", slowed.source == PaceSource::traffic ? "traffic" : "elapsed"},
          {"earlier_job", slowed.earlier ? Json(slowed.earlier->id) : Json()}};
}

Json cause_json(const SlowdownCause& cause) {
  const auto share = [](std::optional<double> loss) { return loss ? json_number(*loss) : Json(); };
  Json json = findings_json({&cause.finding, 1}).front();
  json["since"] = cause.since ? Json(to_text(*cause.since)) : Json();
  json["jobs"] = cause.jobs;
  json["measured_loss"] = share(cause.measured_loss);
  json["simulated_loss"] = share(cause.simulated_loss);
  json["collective"] = if_told(std::string(cause.collective));
  return json;
}

std::string slowdown_document(const SlowdownDiagnosis& diagnosis, const SlowdownInputs& inputs) {
  Json json{{"verdict", row_of(kSlowdownVerdicts, diagnosis.verdict()).name},
            {"before", to_text(inputs.timeline.before)},
            {"after", to_text(inputs.timeline.after)},
            {"step_s", json_number(inputs.timeline.step().count())},
            {"slowdowns", Json::array()},
            {"findings", Json::array()},
            {"unseen", diagnosis.unseen}};
  std::ranges::transform(diagnosis.slowed, std::back_inserter(json["slowdowns"]), slowed_json);
  std::ranges::transform(diagnosis.causes, std::back_inserter(json["findings"]), cause_json);
  return document(json);
}

std::string slowed_line(const SlowedJob& slowed) {
  const std::string pace = slowed.source == PaceSource::traffic
                               ? fmt::format("each server sends {:.3g} GB/s in place of {:.3g}",
                                             slowed.pace_after / 1e9, slowed.pace_before / 1e9)
                               : fmt::format("it took {:.0f} s in place of {:.0f}",
                                             1 / slowed.pace_after, 1 / slowed.pace_before);
  return printable(fmt::format(
             "Slower by {:.0f}% {}: {}; {}.", 100 * slowed.loss(),
             slowed.earlier ? "than job " + slowed.earlier->id : "since " + to_text(slowed.since),
             job_title(slowed.job), pace)) +
         '\n';
}

std::string loss_text(const SlowdownCause& cause) {
  std::string text;
  if (cause.measured_loss) {
    text = fmt::format("{:.0f}% measured{}; ", 100 * *cause.measured_loss,
                       cause.jobs.empty() ? "" : " in job " + cause.jobs.front());
  }
  if (const auto& cost = cause.finding.cost) {
    return text +
           fmt::format("{:.0f}% simulated, for {} of 8 GiB on {} ({:.1f} GB/s in place of {:.1f})",
                       100 * cost->share(), cause.collective, counted(cost->servers, "server"),
                       cost->busbw_GBps, cost->healthy_busbw_GBps) +
           (cause.leaves_out_timeouts ? ", before any timeouts" : "");
  }
  return text + (cause.simulated_loss
                     ? fmt::format("{:.0f}% if the job only computes", 100 * *cause.simulated_loss)
                     : "not simulated");
}

std::string_view verdict_line(const SlowdownDiagnosis& diagnosis) {
  if (!diagnosis.causes.empty() && diagnosis.slowed.empty()) {
    return "No job is seen to have slowed, but something broke.";
  }
  if (diagnosis.causes.empty() && !diagnosis.slowed.empty()) {
    return "Nothing that was watched changed with it. It may be other work: sacct's output would "
           "tell.";
  }
  switch (diagnosis.verdict()) {
    case SlowdownVerdict::network:
      return "Verdict: the network.";
    case SlowdownVerdict::placement:
      return "Verdict: where jobs were placed.";
    case SlowdownVerdict::not_the_network:
      return "Verdict: not the network.";
    case SlowdownVerdict::unexplained:
      return "Verdict: nothing that was watched explains it.";
    default:
      return "No slowdown and no new fault shows in this evidence.";
  }
}

}  // namespace

std::string format_slowdown(const SlowdownDiagnosis& diagnosis, const SlowdownInputs& inputs,
                            Format format) {
  constexpr std::size_t kMostSlowedShown = 10;
  if (format == Format::json) {
    return slowdown_document(diagnosis, inputs);
  }
  std::string text = fmt::format("Compared {} with {}, in steps of {:.0f} s: {} series and {}.\n",
                                 to_text(inputs.timeline.before), to_text(inputs.timeline.after),
                                 inputs.timeline.step().count(),
                                 with_commas(static_cast<std::int64_t>(inputs.series)),
                                 counted(static_cast<std::int64_t>(inputs.jobs), "job"));
  if (!diagnosis.unseen.empty()) {
    text += fmt::format("Not checked, for want of data: {}.\n", fmt::join(diagnosis.unseen, ", "));
  }
  for (std::size_t place = 0; place < std::min(diagnosis.slowed.size(), kMostSlowedShown);
       ++place) {
    text += (place == 0 ? "\n" : "") + slowed_line(diagnosis.slowed[place]);
  }
  if (diagnosis.slowed.size() > kMostSlowedShown) {
    text += fmt::format("--json lists {} more.\n", diagnosis.slowed.size() - kMostSlowedShown);
  }
  std::vector<Finding> findings;
  std::vector<FindingRemarks> remarks;
  for (const SlowdownCause& cause : diagnosis.causes) {
    findings.push_back(cause.finding);
    findings.back().cost.reset();
    remarks.push_back(
        {{"since", cause.since ? to_text(*cause.since) : ""},
         {"jobs", cause.jobs.size() > 1 ? first_few(cause.jobs) : ""},
         {"loss",
          loss_text(cause) + (cause.falls_short ? "; that does not account for the loss" : "")}});
  }
  return fmt::format("{}{}\n{}\n", text, format_findings(findings, remarks),
                     verdict_line(diagnosis));
}

}  // namespace railfab
