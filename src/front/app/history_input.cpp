#include "front/app/history_input.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>

#include "core/parallel.h"
#include "front/app/evidence_input.h"
#include "system/os/files.h"

namespace railfab {
namespace {

struct SavedHistory {
  std::vector<AccountedJob> jobs;
  Warnings warnings;
};

SavedHistory read_history_file(File file, Recorder& recorder) {
  SavedHistory read;
  const std::string name = file.path;
  if (holds_json(file.content)) {
    if (const auto error = record_replies(std::move(file), recorder, read.warnings)) {
      throw InputError(
          {"failed_query",
           {name, 1},
           "the query failed: " + printable(*error),
           "save it again; if it was too large or too slow, with a longer step or in parts"});
    }
  } else if (holds_sacct(file.content)) {
    read.jobs = read_sacct(file);
  } else {
    require_utf8(file.content, {name, 1});
    throw InputError({"unrecognised",
                      {name},
                      "this is neither a reply of Prometheus nor sacct's output with its heading",
                      "with --before and --after, give only those"});
  }
  return read;
}

std::vector<SavedHistory> read_history_files(const std::vector<std::string>& named,
                                             const File& piped, Recorder& recorder,
                                             Progress& progress) {
  // Each holds a whole file.
  constexpr int kMostReaders = 4;
  const std::vector<std::string> paths = list_evidence({named});
  std::vector<SavedHistory> files(paths.size());
  std::atomic<int> done = 0;
  parallel_for(paths.size(), kMostReaders, [&](std::size_t index) {
    const std::string& path = paths[index];
    try {
      files[index] =
          read_history_file(path == "-" ? piped : read_file(path, kLargestReply), recorder);
    } catch (const InputError& error) {
      // A folder may hold other things, but a reply that is lost could hide the cause.
      if (error.diagnostic().code != "unrecognised" || std::ranges::count(named, path) > 0) {
        throw;
      }
      files[index].warnings.push_back(error.diagnostic());
    }
    progress.report("reading", ++done / static_cast<double>(paths.size()));
  });
  return files;
}

void refuse_bare_addresses(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    const std::size_t colon = path.find_last_not_of("0123456789");
    if (std::error_code ignored; colon != std::string::npos && path[colon] == ':' &&
                                 !std::filesystem::exists(path, ignored)) {
      throw InputError({"usage",
                        {path},
                        "there is no such file",
                        "for a server, put http:// or https:// before it"});
    }
  }
}

}  // namespace

std::optional<std::string> record_replies(File file, Recorder& recorder, Warnings& warnings) {
  const std::string name = file.path;
  const ReplyStatus status = read_prometheus_replies(
      std::move(file), [&](const TimeSeries& series) { recorder.add(series, name); });
  for (const std::string& warning : status.warnings) {
    warnings.push_back({"partial_reply", {name}, "the server warns: " + printable(warning)});
  }
  return status.error;
}

void load_history(ServiceHistory& history, const std::vector<std::string>& sources, Seconds timeout,
                  Warnings& warnings, Progress& progress) {
  std::vector<std::string> named;
  std::ranges::remove_copy_if(sources, std::back_inserter(named), HttpServer::is_url);
  refuse_bare_addresses(named);
  const File piped = std::ranges::count(named, "-") > 0 ? read_file("-", kLargestReply) : File{};
  std::optional<Recorder> recorder(std::in_place, history.names, history.timeline);
  std::vector<SavedHistory> files = read_history_files(named, piped, *recorder, progress);
  // Such replies are small.
  if (const Seconds spacing = recorder->usual_spacing(); spacing >= 2 * history.timeline.step()) {
    history.timeline = Timeline(history.timeline, spacing);
    files = read_history_files(named, piped, recorder.emplace(history.names, history.timeline),
                               progress);
  }
  for (SavedHistory& file : files) {
    std::ranges::move(file.jobs, std::back_inserter(history.jobs));
    std::ranges::move(file.warnings, std::back_inserter(warnings));
  }
  for (const std::string& source : sources) {
    if (HttpServer::is_url(source)) {
      const char* token = std::getenv("RAILFAB_PROMETHEUS_TOKEN");
      query_prometheus(HttpServer(source, token == nullptr ? "" : token, timeout), history,
                       *recorder, warnings, progress);
    }
  }
  history.recording = std::move(*recorder).finish(warnings);
}

}  // namespace railfab
