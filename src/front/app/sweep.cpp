#include <fmt/format.h>

#include <cstdio>
#include <set>

#include "front/app/inputs.h"
#include "front/app/study_inputs.h"
#include "front/app/study_runner.h"
#include "front/report/messages.h"
#include "front/report/sweep_outcome.h"
#include "front/report/sweep_plots.h"
#include "front/report/sweep_report.h"
#include "model/spec/study_reader.h"
#include "system/os/folder_lock.h"
#include "system/os/output_folder.h"
#include "system/os/sha256.h"
#include "system/os/usable_memory.h"
#include "system/store/sweep_file.h"
#include "system/sweep/dispatch.h"

namespace railfab {
namespace {

struct SweepInterrupted : Error {
  SweepInterrupted()
      : Error({.cause = "interrupted",
               .fix = "run the same command again; finished points are saved"},
              ExitCode::interrupted, "interrupted") {}
};

/// What rank 0 has read, and the other ranks get from it.
struct LoadedStudy {
  File file;
  std::vector<std::string> overrides;
  std::shared_ptr<StudyFiles> files;

  StudyGrid grid() const {
    return read_study(file, Request{.flags = {{"--set", overrides}}}.all("--set"));
  }
  PipeMessage briefing() const {
    return {file.path, file.content, pack_message(overrides), pack_message(files->packed())};
  }
};

RunPoint runner_from(const PipeMessage& briefing) {
  const LoadedStudy study{{briefing.at(0), briefing.at(1)},
                          unpack_message(briefing.at(2)),
                          std::make_shared<StudyFiles>(unpack_message(briefing.at(3)))};
  return study_runner(study.file.path, study.grid(), study.files);
}

std::string results_folder(const Request& request) {
  const fs::path study = request.arguments.front();
  const auto output = request.find("--output");
  if (output ? output->value.empty() || output->value == "-" : study == "-") {
    throw InputError({"usage", {"--output"}, "the results need a folder", "name one with -o DIR"});
  }
  return output ? output->value : (study.parent_path() / study.stem()).string() + "-results";
}

SweepFile open_results(const std::string& folder, Progress& progress) {
  const FolderLock made(folder, progress);
  return SweepFile(fs::path(folder) / kSweepDatabaseName);
}

/// `threads` is 0 for each rank's share of the cores.
std::vector<RankShare> rank_shares(const std::vector<RankPlace>& places, int threads) {
  const std::vector<int> cores = share_cores(places);
  std::vector<RankShare> ranks;
  ranks.reserve(places.size());
  for (std::size_t rank = 0; rank < places.size(); ++rank) {
    ranks.push_back({places[rank].machine, threads > 0 ? threads : cores[rank]});
  }
  return ranks;
}

std::string workers_text(const std::vector<RankShare>& ranks) {
  std::set<std::string> machines;
  int workers = 0;
  for (const RankShare& rank : ranks) {
    machines.insert(rank.machine);
    workers += rank.workers;
  }
  return counted(workers, "worker") +
         (ranks.size() > 1 ? fmt::format(" in {} on {}", counted(std::ssize(ranks), "rank"),
                                         counted(std::ssize(machines), "machine"))
                           : "");
}

struct Resumption {
  /// New points first, so that failures that take long cannot keep a short job from them.
  std::vector<std::size_t> to_run;
  std::size_t reused = 0;
  /// Stored, but of another study, spec, file or version.
  std::size_t others = 0;
};

Resumption resume(const std::vector<GridPoint>& grid, const std::map<std::string, bool>& stored) {
  Resumption plan{.others = stored.size()};
  std::vector<std::size_t> failed;
  std::set<std::string_view> seen;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    const auto before = stored.find(grid[point].id);
    const bool is_stored = before != stored.end();
    const bool is_first = seen.insert(grid[point].id).second;
    plan.others -= is_first && is_stored ? 1 : 0;
    if (is_stored && before->second) {
      ++plan.reused;
    } else if (is_first) {
      (is_stored ? failed : plan.to_run).push_back(point);
    }
  }
  plan.to_run.insert(plan.to_run.end(), failed.begin(), failed.end());
  return plan;
}

void announce(const Resumption& plan, const std::vector<RankShare>& ranks) {
  std::string text =
      fmt::format("Running {} on {}; {} already done.\n", counted(std::ssize(plan.to_run), "point"),
                  workers_text(ranks), with_commas(static_cast<std::int64_t>(plan.reused)));
  if (plan.others > 0) {
    text += fmt::format("Kept but not used: {} of other settings, files or versions.\n",
                        counted(static_cast<std::int64_t>(plan.others), "stored point"));
  }
  std::fputs(text.c_str(), stderr);
}

std::string outcome_to_store(PointResult result) {
  if (result.end == PointEnd::out_of_memory) {
    return failed_point_outcome({.code = "out_of_memory",
                                 .cause = result.text,
                                 .fix = "use a smaller workload or a larger machine"});
  }
  if (result.end == PointEnd::crashed) {
    return failed_point_outcome({.code = "crashed",
                                 .cause = result.text,
                                 .fix = "run this point with 'railfab simulate' to see more"});
  }
  return std::move(result.text);
}

void save_when_free(SweepFile& database, const std::vector<StoredPoint>& points,
                    Progress& progress) {
  if (points.empty() || database.try_to_save(points)) {
    return;
  }
  std::fputs(fmt::format("Waiting to save {}: another program is reading {}.\n",
                         counted(std::ssize(points), "point"), kSweepDatabaseName)
                 .c_str(),
             stderr);
  while (!database.try_to_save(points)) {
    progress.check();
  }
}

std::vector<std::string> outcomes_to_report(SweepFile& database, Format format) {
  // Measured: the reports take 3.2 times their size, and 8.5 times as one JSON document.
  usable_memory().require(
      {database.size_of_outcomes().count * (format == Format::json ? 10 : 4)},
      fmt::format("every point is saved, so query {} with sqlite3{}", kSweepDatabaseName,
                  format == Format::json ? ", or leave out --json" : ""));
  return database.outcomes();
}

std::string lead_sweep(Crew& crew, const Request& request, Warnings& warnings, Progress& progress) {
  const int threads = run_options(request, warnings).threads;
  const std::string folder = results_folder(request);
  LoadedStudy study{load_spec_file(request.arguments.front()), {}, std::make_shared<StudyFiles>()};
  for (const Text& assignment : request.all("--set")) {
    study.overrides.push_back(assignment.value);
  }
  const StudyGrid grid = study.grid();
  const auto ranks = rank_shares(crew.roll_call(progress), threads);
  // A bar would run into the announcement.
  CancelOnly quiet(progress);
  const auto inputs =
      read_point_inputs(study.file.path, grid, *study.files, ranks.front().workers, quiet);
  std::vector<GridPoint> points;
  points.reserve(inputs.size());
  for (std::size_t point = 0; point < inputs.size(); ++point) {
    points.push_back({sha256_of_text(inputs[point]), point_labels(grid, point)});
  }

  SweepFile database = open_results(folder, quiet);
  const Resumption plan = resume(points, database.begin(points));
  announce(plan, ranks);
  std::vector<StoredPoint> unsaved;
  const auto save = [&](std::vector<PointResult> results) {
    for (PointResult& result : results) {
      unsaved.push_back({points[result.point].id, inputs[result.point],
                         result.end == PointEnd::done, outcome_to_store(std::move(result))});
    }
    if (database.try_to_save(unsaved)) {
      unsaved.clear();
    }
  };
  const auto points_by_rank =
      dispatch_points({plan.to_run, study_runner(study.file.path, grid, study.files),
                       ranks.size() > 1 ? study.briefing() : PipeMessage(), save},
                      ranks, crew.courier(), progress);
  save_when_free(database, unsaved, quiet);
  if (ranks.size() > 1) {
    std::fputs(fmt::format("Points by rank: {}\n", fmt::join(points_by_rank, " ")).c_str(), stderr);
  }

  const SweepResults results =
      read_sweep_results(grid, outcomes_to_report(database, request.format), folder, warnings);
  std::vector<File> files = sweep_plots(results, warnings);
  files.push_back({std::string(kSweepCsvName), sweep_csv(results)});
  std::ranges::move(replace_output_folder(folder, files, progress), std::back_inserter(warnings));
  std::string output = format_sweep(results, plan.reused, files, request.format);
  if (results.failures() > 0) {
    throw Unsuccessful{std::move(output), 1, sweep_failures(results)};
  }
  return output;
}

void follow_sweep() {
  try {
    Crew(RAILFAB_VERSION).follow(runner_from);
  } catch (const Error& error) {
    // Standard output is for the leader's one document.
    throw Unsuccessful{"", static_cast<int>(error.exit_code()),
                       format_diagnostic(error.diagnostic(), "error")};
  }
}

}  // namespace

std::string run_sweep(const Request& request, Warnings& warnings, Progress& progress) {
  if (const auto launcher = find_launcher(); launcher && launcher->rank > 0) {
    follow_sweep();
    return "";
  }
  try {
    Crew crew(RAILFAB_VERSION);
    return lead_sweep(crew, request, warnings, progress);
  } catch (const Interrupted&) {
    throw SweepInterrupted();
  }
}

}  // namespace railfab
