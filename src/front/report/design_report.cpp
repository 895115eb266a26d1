#include "front/report/design_report.h"

#include <fmt/core.h>

#include "front/report/json.h"
#include "front/report/network_report.h"

namespace railfab {

Json design_json(const Fabric& fabric) {
  Json networks;
  for (const NetworkId id : fabric.networks.ids()) {
    networks[fabric.networks[id].name] = network_json(fabric, id);
  }
  return {{"name", fabric.name},
          {"servers", fabric.servers.count},
          {"gpus", fabric.gpu_count()},
          {"fabrics", networks}};
}

std::string format_design(const Fabric& fabric, Format format) {
  if (format == Format::json) {
    return document(design_json(fabric));
  }
  std::string text =
      fmt::format("{}: {}, {}\n", printable(fabric.name), counted(fabric.servers.count, "server"),
                  counted(fabric.gpu_count(), "GPU"));
  for (const NetworkId id : fabric.networks.ids()) {
    text += network_text(fabric, id);
  }
  return text;
}

}  // namespace railfab
