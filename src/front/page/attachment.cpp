#include "front/page/attachment.h"

#include <fmt/core.h>

#include "analysis/evidence/nccl_tests_shape.h"
#include "analysis/study/log_fit.h"
#include "front/page/json_shape.h"
#include "front/page/result_json.h"

namespace railfab {
namespace {

constexpr std::size_t kMostAttachedRuns = 64;
constexpr std::size_t kMostAttachedPorts = 8;
constexpr std::size_t kMostAttachedFindings = 5;

constexpr std::string_view kPacketRunShape = R"({
  "collective?": "text", "ranks?": "number", "load_balancing?": "text",
  "results": [{"size_bytes?": "number", "counters": {"packets": "number", "drops": "number",
    "ecn_marks": "number", "pfc_pauses": "number", "deepest_queue_bytes": "number"}}],
  "packet_run": {
    "transport": "text", "congestion_control": "text", "complete": "flag",
    "simulated_us": "number", "deadlock?": {"at_us": "number"},
    "ports": [{"device": "text", "port": "text", "peer": "text", "drops": "number",
      "ecn_marks": "number", "pfc_pauses": "number", "paused_us": "number",
      "deepest_queue_bytes": "number"}],
    "series?": {"time_us": ["number"],
      "queues": [{"device": "text", "port": "text", "queued_bytes": ["number"]}],
      "pauses": [{"device": "text", "port": "text", "paused_share": ["number"]}]}}})";

constexpr std::string_view kExplorationShape = R"({
  "gpus": "number", "collective": "text", "size_bytes": "number", "placeholder_prices": "flag",
  "recommended": "text", "reason": "text",
  "front": [{"name": "text", "label": "text", "switch": "text", "switches": "number",
    "cost_usd": "number", "power_w": "number", "bound_busbw_GBps": "number",
    "predicted_busbw_GBps?": "number", "blast_radius_gpus": "number"}],
  "designs": [{"cost_usd": "number", "bound_busbw_GBps": "number"}]})";

constexpr std::string_view kCommissioningShape = R"({
  "name": "text", "verdict": "text",
  "gates": [{"name": "text", "status": "text", "waiver?": "text", "findings": ["number"],
    "evidence": [{"what": "text", "covered": "number", "needed": "number"}]}],
  "findings": [{"message": "text", "where": {"device?": "text", "port?": "text"}}]})";

void keep_telling_ports(Json& json) {
  auto& ports = json["packet_run"]["ports"].get_ref<Json::array_t&>();
  std::ranges::stable_sort(ports, std::greater{}, [](const Json& port) {
    return std::tuple(port["drops"].get<double>(), port["deepest_queue_bytes"].get<double>(),
                      port["paused_us"].get<double>());
  });
  keep_first_items(json["packet_run"]["ports"], kMostAttachedPorts);
}

/// Gives each gate its first findings, in place of their numbers.
void quote_gate_findings(Json& json) {
  const Json findings = json["findings"];
  json.erase("findings");
  for (Json& gate : json["gates"]) {
    gate["finding_count"] = gate["findings"].size();
    Json quoted = Json::array();
    for (const Json& place : gate["findings"]) {
      if (quoted.size() < kMostAttachedFindings && place < findings.size()) {
        quoted.push_back(findings[place.get<std::size_t>()]);
      }
    }
    gate["findings"] = quoted;
  }
}

struct AttachedKind {
  std::string_view name;
  /// The key by which it is recognised.
  std::string_view mark;
  std::string_view command;
  std::string_view shape;
  void (*shorten)(Json&) = nullptr;
};

constexpr auto kAttachedKinds = std::to_array<AttachedKind>({
    {"packets", "packet_run", "simulate --engine packet", kPacketRunShape, keep_telling_ports},
    {"explore", "front", "explore", kExplorationShape},
    {"commission", "gates", "commission", kCommissioningShape, quote_gate_findings},
});

[[noreturn]] void refuse_attachment(const File& file, const std::vector<JsonNode>& documents) {
  Diagnostic why{
      "bad_attachment",
      {file.path},
      "this is neither an nccl-tests log nor JSON that the report can show",
      "attach such a log as text, or what 'simulate --engine packet', 'explore' or 'commission' "
      "prints with --json"};
  if (trim(file.content).empty()) {
    why.cause = "the file is empty";
  } else if (!documents.empty() && documents.front().has("errors")) {
    why.cause = "this holds the error of a command that failed, and no result";
  } else if (!documents.empty() && documents.front().has("load_balancing")) {
    why.cause = "this is a prediction of the flow engine, which has no queues or pauses";
    why.fix = "run 'railfab simulate' again with --engine packet";
  }
  throw InputError(std::move(why));
}

Json attached_result_json(const File& file) {
  const auto documents = read_json_documents(file);
  if (documents.size() > 1) {
    throw InputError({"bad_attachment",
                      {file.path, documents[1].line},
                      "a second JSON document starts here",
                      "keep each result in a file of its own"});
  }
  for (const AttachedKind& kind : kAttachedKinds) {
    if (!documents.empty() && documents.front().has(kind.mark)) {
      Json json =
          fields_in_shape(documents.front(), Json::parse(kind.shape),
                          fmt::format("write it again with 'railfab {} --json'", kind.command));
      if (kind.shorten != nullptr) {
        kind.shorten(json);
      }
      json["kind"] = kind.name;
      return json;
    }
  }
  refuse_attachment(file, documents);
}

Json measured_run_json(const NcclTestsRun& run) {
  std::vector<std::string_view> names;
  for (const Collective& collective : collectives()) {
    if (may_be_run_of(run, collective)) {
      names.push_back(collective.name);
    }
  }
  const std::string collective(names.size() == 1 ? names.front() : "");
  const auto ranks = collective.empty() ? std::nullopt : ranks_of(run, collective);
  Json rows = Json::array();
  for (const NcclTestsRow& row : run.rows) {
    rows.push_back(
        {{"size_bytes", row.size.count}, {"busbw_GBps", json_number(row.out_of_place.busbw_GBps)}});
  }
  return {{"line", run.where.line},
          {"collective", if_told(collective)},
          {"ranks", ranks ? Json(*ranks) : Json()},
          {"has_failed", run.failure.has_value() || run.has_wrong_values},
          {"rows", rows}};
}

Json attached_log_json(const std::vector<NcclTestsRun>& runs, Warnings& warnings) {
  if (runs.size() > kMostAttachedRuns) {
    throw InputError({"limit", runs[kMostAttachedRuns].where,
                      fmt::format("this log has {} runs, and the report shows up to {}",
                                  runs.size(), kMostAttachedRuns),
                      "cut it before this line, or judge all of it with 'railfab diagnose'"});
  }
  Json json{{"kind", "nccl-tests"}, {"runs", Json::array()}};
  for (const NcclTestsRun& run : runs) {
    std::ranges::copy(run.problems, std::back_inserter(warnings));
    if (!run.rows.empty()) {
      json["runs"].push_back(measured_run_json(run));
    }
  }
  if (json["runs"].empty()) {
    throw InputError({"bad_attachment", runs.front().where, "no run in this log has a result",
                      "'railfab diagnose' tells why a run failed"});
  }
  return json;
}

}  // namespace

Attachment read_attachment(const std::string& file, std::string_view text, Warnings& warnings) {
  File whole{file, std::string(text)};
  const auto runs = read_nccl_tests(whole);
  Json json = runs.empty() ? attached_result_json(whole) : attached_log_json(runs, warnings);
  // A report is sent to others, who have no use for its author's folders.
  json["file"] = file.substr(file.find_last_of('/') + 1);
  return {compact_json(json), runs.empty() ? File{} : std::move(whole)};
}

}  // namespace railfab
