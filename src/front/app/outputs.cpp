#include "front/app/outputs.h"

#include "front/report/design_report.h"
#include "front/report/fabric_lists.h"
#include "front/report/plant_lists.h"
#include "system/os/output_folder.h"

namespace railfab {

std::vector<File> design_files(const Cluster& cluster, const Plant& plant) {
  std::vector<File> files;
  files.push_back({"design.json", format_design(cluster, plant, Format::json)});
  files.push_back({"devices.csv", devices_csv(cluster.fabric, cluster.addresses)});
  files.push_back({"links.csv", links_csv(cluster.fabric, cluster.addresses)});
  files.push_back({"cables.csv", cables_csv(cluster.spec, cluster.fabric, plant)});
  files.push_back({"bom.csv", bom_csv(plant)});
  return files;
}

void write_outputs(const Request& request, const std::vector<File>& files, Warnings& warnings,
                   Progress& progress) {
  const Warnings more = replace_output_folder(request.find("--output")->value, files, progress);
  warnings.insert(warnings.end(), more.begin(), more.end());
}

}  // namespace railfab
