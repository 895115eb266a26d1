#include "front/serve/diagnostics_json.h"
#include "front/serve/questions.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

// Switches with the same numbers become one row, which counts them and names the first.
Json switches_by_kind(const Json& switches) {
  std::map<std::string, std::size_t> rows;
  Json kinds = Json::array();
  for (const Json& one : switches) {
    Json numbers = one;
    numbers.erase("name");
    numbers.erase("ports");
    const auto [row, is_new] = rows.emplace(numbers.dump(), kinds.size());
    if (is_new) {
      kinds.push_back(one);
    }
    Json& kind = kinds[row->second];
    kind["count"] = kind.value("count", 0) + 1;
  }
  return kinds;
}

}  // namespace

std::string answer_queues(const DesignQuestion& question, Progress& progress) {
  Warnings errors;
  Warnings advice;
  Json fabrics = Json::array();
  try {
    for (const File& file :
         render_qos_target(question.model.deployment.plans(), advice, progress)) {
      fabrics = Json::parse(file.content).at("fabrics");
    }
  } catch (const InfeasibleError& error) {
    errors.push_back(error.diagnostic());
  }
  for (Json& fabric : fabrics) {
    fabric["switches"] = switches_by_kind(fabric["switches"]);
  }
  return document({{"errors", diagnostics_json(errors)},
                   {"warnings", diagnostics_json(advice)},
                   {"fabrics", fabrics}});
}

}  // namespace railfab
