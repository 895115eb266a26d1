#include "analysis/study/deployment.h"
#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/page/page.h"
#include "front/report/build_report.h"
#include "front/report/comparison_report.h"
#include "front/report/prediction_report.h"
#include "plan/config/configs.h"
#include "system/os/files.h"

namespace railfab {
namespace {

std::vector<Attachment> load_attachments(const Request& request, Warnings& warnings) {
  std::vector<Attachment> attachments;
  for (const Text& path : request.all("--attach")) {
    const File file = read_file(path.value, kLargestAttachment);
    attachments.push_back(read_attachment(file.path, file.content, warnings));
  }
  return attachments;
}

}  // namespace

std::string run_build(const Request& request, Warnings& warnings, Progress& progress) {
  const RunOptions options = run_options(request, warnings);
  const Cluster cluster(load_spec(request), warnings);
  const std::vector<Attachment> attachments = load_attachments(request, warnings);
  const Deployment deployment(cluster, warnings, {},
                              default_paths(cluster, options, warnings, progress));
  const Plant& plant = deployment.plant;
  const Overview overview = make_overview(cluster, options, warnings, progress);

  std::vector<File> files = design_files(cluster, plant);
  if (!overview.curves.empty()) {
    files.push_back({"prediction.json", format_prediction(overview.curves.front(), Format::json)});
  }
  if (!overview.comparison.empty()) {
    files.push_back({"comparison.json", format_comparison(overview.comparison, Format::json)});
  }
  // These come first, so that the report has their warnings too.
  auto configs = render_what_fits(deployment.plans(), warnings, progress);
  const PageModel page{.deployment = deployment,
                       .options = options,
                       .warnings = warnings,
                       .attachments = attachments,
                       .overview = &overview};
  files.push_back({"report.html", report_html(page, progress)});
  for (File& config : configs) {
    files.push_back({"configs/" + config.path, std::move(config.content)});
  }
  write_outputs(request, files, warnings, progress);
  return format_build(cluster, plant, overview, request.find("--output")->value, files,
                      request.format);
}

}  // namespace railfab
