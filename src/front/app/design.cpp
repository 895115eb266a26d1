#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/report/design_report.h"

namespace railfab {

std::string run_design(const Request& request, Warnings& warnings, Progress& progress) {
  const Cluster cluster(load_spec(request), warnings);
  const Plant plant = plan_plant(cluster.spec, cluster.fabric, warnings);
  if (request.find("--output")) {
    write_outputs(request, design_files(cluster, plant), warnings, progress);
  }
  return format_design(cluster, plant, request.format);
}

}  // namespace railfab
