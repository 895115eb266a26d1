#include "front/report/design_report.h"

#include <fmt/core.h>

#include "front/report/json.h"
#include "front/report/network_report.h"
#include "front/report/plant_report.h"

namespace railfab {

Json design_json(const Cluster& cluster, const Plant& plant) {
  const Fabric& fabric = cluster.fabric;
  Json networks;
  for (const NetworkId id : fabric.networks.ids()) {
    networks[fabric.networks[id].name] = network_json(fabric, id);
  }
  return {{"name", fabric.name},
          {"servers", fabric.servers.count},
          {"gpus", fabric.gpu_count()},
          {"fabrics", networks},
          {"plant", plant_json(cluster.spec, fabric, plant)}};
}

std::string format_design(const Cluster& cluster, const Plant& plant, Format format) {
  const Fabric& fabric = cluster.fabric;
  if (format == Format::json) {
    return document(design_json(cluster, plant));
  }
  std::string text =
      fmt::format("{}: {}, {}\n", printable(fabric.name), counted(fabric.servers.count, "server"),
                  counted(fabric.gpu_count(), "GPU"));
  for (const NetworkId id : fabric.networks.ids()) {
    text += network_text(fabric, id);
  }
  return text + plant_text(cluster.spec, fabric, plant);
}

}  // namespace railfab
