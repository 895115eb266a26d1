#include "front/app/diagnosis.h"
#include "front/serve/diagnostics_json.h"
#include "front/serve/questions.h"

namespace railfab {
namespace {

// Empty for a file that `build --attach` would refuse.
std::string attachment_kind(const File& file, Warnings& refusals) {
  try {
    Warnings told_by_the_diagnosis;
    return Json::parse(read_attachment(file.path, file.content, told_by_the_diagnosis).json)
        .at("kind");
  } catch (const InputError& error) {
    // Of any other file, the diagnosis has more to say.
    if (trim(file.content).starts_with('{')) {
      refusals.push_back(error.diagnostic());
    }
    return "";
  }
}

}  // namespace

std::string answer_diagnosis(const DesignQuestion& question, Progress& progress) {
  Json kinds = Json::array();
  std::vector<File> logs;
  Warnings refusals;
  for (const File& file : question.dropped) {
    progress.check();
    const std::string kind = attachment_kind(file, refusals);
    kinds.push_back(if_told(kind));
    // The others are railfab's own results, which may quote logs.
    if (kind.empty() || kind == "nccl-tests") {
      logs.push_back(file);
    }
  }
  const bool uses_design = query_parameter(question.query, "against").value == "design";
  Warnings warnings;
  Warnings errors;
  Json diagnosis;
  try {
    if (!logs.empty()) {
      diagnosis = Json::parse(diagnose_in_memory(
          logs, uses_design ? &question.model.cluster() : nullptr, warnings, progress));
    }
  } catch (const InputError& error) {
    errors = refusals;
    errors.push_back(error.diagnostic());
  }
  return document({{"attachment_kinds", kinds},
                   {"diagnosis", diagnosis},
                   {"errors", diagnostics_json(errors)},
                   {"warnings", diagnostics_json(warnings)}});
}

}  // namespace railfab
