// What the live page may ask: the parts that it shares with the report, and the few below.
#pragma once
#include "front/page/page.h"
#include "front/serve/design_cache.h"

namespace railfab {

struct PageQuestion {
  std::string name;
  /// A JSON object: the `spec`'s text, with `set` and `faults` as the flags take them, and `query`.
  std::string details;
  /// What the user dropped on the page, and those that it shows as `build --attach` would. Their
  /// names are never opened.
  std::vector<File> dropped;
  std::vector<File> attachments;
};

/// A question about one design.
struct DesignQuestion {
  const StartingSpec& start;
  const std::string& spec_text;
  const std::vector<std::string>& sets;
  const PageModel& model;
  const PageQuery& query;
  const std::vector<File>& dropped;
};

using DesignAnswer = std::string(const DesignQuestion& question, Progress& progress);

/// The policy's findings, and its numbers as in qos.json.
DesignAnswer answer_queues;
/// What `expand` says of going to `servers` servers.
DesignAnswer answer_growth;
/// What `diagnose` says of the dropped files, `against` the design or alone, and which of them can
/// be attached.
DesignAnswer answer_diagnosis;
/// The `output` of that name, as a file's bytes.
DesignAnswer answer_download;

/// The starting text, the spec's key table and the limits.
std::string answer_start(const StartingSpec& start);

/// Any thread may call it.
std::string answer(const PageQuestion& question, const StartingSpec& start, DesignCache& designs,
                   Progress& progress);

}  // namespace railfab
