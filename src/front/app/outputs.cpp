#include "front/app/outputs.h"

#include "core/parallel.h"
#include "front/report/design_report.h"
#include "front/report/fabric_lists.h"
#include "front/report/plant_lists.h"
#include "system/os/output_folder.h"

namespace railfab {

std::vector<File> design_files(const Cluster& cluster, const Plant& plant) {
  const std::vector<std::pair<const char*, std::function<std::string()>>> lists{
      {"design.json", [&] { return format_design(cluster, plant, Format::json); }},
      {"devices.csv", [&] { return devices_csv(cluster.fabric, cluster.addresses); }},
      {"links.csv", [&] { return links_csv(cluster.fabric, cluster.addresses); }},
      {"cables.csv", [&] { return cables_csv(cluster.spec, cluster.fabric, plant); }},
      {"bom.csv", [&] { return bom_csv(plant); }},
  };
  // From the end, so that the cable list, which takes longest, starts at once.
  std::vector<File> files(lists.size());
  parallel_for(lists.size(), 0, [&](std::size_t turn) {
    const std::size_t index = lists.size() - 1 - turn;
    files[index] = {lists[index].first, lists[index].second()};
  });
  return files;
}

void write_outputs(const Request& request, const std::vector<File>& files, Warnings& warnings,
                   Progress& progress) {
  const Warnings more = replace_output_folder(request.find("--output")->value, files, progress);
  warnings.insert(warnings.end(), more.begin(), more.end());
}

}  // namespace railfab
