#include "core/quantity.h"
#include "front/report/expansion_report.h"
#include "front/serve/diagnostics_json.h"
#include "front/serve/questions.h"

namespace railfab {
namespace {

void tally(const Json& items, const char* field, Json& counts) {
  for (const Json& item : items) {
    const std::string kind = item.at(field);
    counts[kind] = counts.value(kind, 0) + 1;
  }
}

Json tallied(const Json& items, const char* field) {
  Json counts = Json::object();
  tally(items, field, counts);
  return counts;
}

// The lists grow with the cluster, and the page shows only how long they are.
void count_lists(Json& expansion) {
  expansion["devices"] = tallied(expansion["devices"], "action");
  expansion["identities"] = tallied(expansion["identities"], "kind");
  expansion["configs"] = tallied(expansion["configs"], "change");
  for (Json& fabric : expansion["fabrics"]) {
    Json links = Json::object();
    for (const Json& batch : fabric["batches"]) {
      tally(batch.at("links"), "action", links);
    }
    fabric["batches"] = fabric["batches"].size();
    fabric["links"] = links;
  }
}

}  // namespace

std::string answer_growth(const DesignQuestion& question, Progress& progress) {
  const Cluster& before = question.model.cluster();
  const auto servers =
      parse_integer(query_parameter(question.query, "servers"), "servers", {1, kMostGpus});
  std::vector<std::string> growth{"servers.count=" + std::to_string(servers)};
  if (servers > before.spec.servers.max_count.value) {
    growth.push_back("servers.max_count=" + std::to_string(servers));
  }
  std::vector<std::string> sets = question.sets;
  sets.insert(sets.end(), growth.begin(), growth.end());
  Warnings warnings;
  const Cluster after(question.start.read_edited(question.spec_text, sets), warnings);
  Json json = Json::parse(
      format_expansion(plan_expansion(before, after, warnings, progress), Format::json));
  count_lists(json);
  json["set"] = growth;
  json["warnings"] = diagnostics_json(warnings);
  return document(json);
}

}  // namespace railfab
