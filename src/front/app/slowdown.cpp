#include <fmt/core.h>

#include "core/quantity.h"
#include "front/app/history_input.h"
#include "front/app/inputs.h"
#include "front/report/slowdown_report.h"

namespace railfab {
namespace {

Timeline requested_timeline(const Request& request, const Cluster* cluster) {
  constexpr std::chrono::days kLongestPeriod{366};
  const Instant now = std::chrono::system_clock::now();
  const auto before = request.find("--before");
  if (!before) {
    throw InputError({.code = "usage",
                      .cause = "--after needs --before",
                      .fix = "give a time at which all was well, as in --before now-7d"});
  }
  // Read as the two ends of a range, the flags are the other way round, and mean the same.
  const auto [good, slow] =
      std::minmax({parse_instant(*before, "--before", now),
                   parse_instant(request.find("--after").value_or(Text{"now"}), "--after", now)});
  if (slow - good > kLongestPeriod) {
    throw InputError({"limit", before->where,
                      fmt::format("{} and {} are over a year apart", to_text(good), to_text(slow)),
                      "give times nearer to the slowdown"});
  }
  return {good, slow, cluster == nullptr ? 0 : cluster->fabric.networks[kBackend].links.size()};
}

void require_history(const ServiceHistory& history) {
  const Timeline& timeline = history.timeline;
  const bool has_finished_job = std::ranges::any_of(history.jobs, [&](const AccountedJob& job) {
    return job.is_completed && job.start <= timeline.after &&
           job.end.value_or(timeline.after) >= timeline.before;
  });
  const auto is_known_by = [&](Instant first, Instant last) {
    const auto has_sample = [&](const Track& track) {
      return std::any_of(track.levels.begin() + timeline.cell_at(first),
                         track.levels.begin() + timeline.cell_at(last),
                         [](float level) { return !std::isnan(level); });
    };
    const auto& tracks = history.recording.tracks;
    return tracks.empty() ? has_finished_job : std::ranges::any_of(tracks, has_sample);
  };
  const Seconds margin = std::max<Seconds>(std::chrono::minutes{30}, timeline.blur());
  for (const Instant time : {timeline.before, timeline.after}) {
    if (!is_known_by(time - margin, time + margin)) {
      throw InfeasibleError(
          {.code = "no_evidence",
           .cause = fmt::format("no series of this cluster has a sample near {}", to_text(time)),
           .fix =
               "check the times and their zone, and the names in the spec's monitoring section"});
    }
  }
}

}  // namespace

std::string run_slowdown(const Request& request, Warnings& warnings, Progress& progress) {
  refuse_beside(request, "--before", {"--nics", "--servers", "--gpus-per-server"});
  std::optional<Cluster> designed;
  if (const auto path = request.find("--spec")) {
    designed.emplace(parse_spec(load_spec_file(path->value), request.all("--set")), warnings);
  } else {
    refuse_beside(request, "--before without --spec", {"--set", "--collective"});
  }
  const Cluster* cluster = designed ? &*designed : nullptr;
  std::vector collectives{&collective_named({"all_reduce"}), &collective_named({"alltoall"})};
  if (const auto name = request.find("--collective")) {
    collectives = {&collective_named(*name)};
  }
  // Prometheus's own default.
  const Seconds timeout{
      parse_number(request.find("--timeout").value_or(Text{"120"}), "--timeout", {0.001, 3600})};

  const ExportedNames names(cluster);
  ServiceHistory history{cluster, names, requested_timeline(request, cluster)};
  load_history(history, request.arguments, timeout, warnings, progress);
  require_history(history);
  const SlowdownInputs inputs{history.timeline, history.recording.tracks.size(),
                              history.jobs.size()};
  const SlowdownDiagnosis diagnosis =
      explain_slowdown(std::move(history), collectives, warnings, progress);
  std::string output = format_slowdown(diagnosis, inputs, request.format);
  if (!diagnosis.causes.empty() && diagnosis.causes.front().finding.severity == Severity::error) {
    throw Unsuccessful{std::move(output)};
  }
  return output;
}

}  // namespace railfab
