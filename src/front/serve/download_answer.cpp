#include "front/app/outputs.h"
#include "front/serve/questions.h"
#include "front/serve/tar_archive.h"
#include "plan/config/configs.h"

namespace railfab {

std::string answer_download(const DesignQuestion& question, Progress& progress) {
  const Deployment& deployment = question.model.deployment;
  const Text output = query_parameter(question.query, "output");
  if (output.value == "report.html") {
    // As `build` writes it, so without the clicked faults.
    return report_html({.deployment = deployment,
                        .warnings = question.model.warnings,
                        .attachments = question.model.attachments},
                       progress);
  }
  if (output.value == "configs.tar") {
    Warnings skipped;
    return tar_archive("configs", render_what_fits(deployment.plans(), skipped, progress));
  }
  std::vector<File> lists = design_files(deployment.cluster, deployment.plant);
  std::vector<std::string> names;
  std::ranges::transform(lists, std::back_inserter(names), &File::path);
  return std::move(lists[choose_index(output, "the output", names)].content);
}

}  // namespace railfab
