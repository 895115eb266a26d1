#include "front/report/design_report.h"

#include <fmt/core.h>

#include "front/report/json.h"
#include "front/report/table.h"
#include "model/fabric/summary.h"

namespace railfab {
namespace {

Json tier_json(const TierSummary& tier) {
  const auto ratio = tier.oversubscription();
  return {{"tier", tier.tier},
          {"role", tier.role},
          {"switches", tier.switches},
          {"downlinks", tier.down.count},
          {"uplinks", tier.up.count},
          {"oversubscription", ratio ? json_number(*ratio) : Json()},
          {"downlink_gbps", json_number(tier.down.fastest.gbps())},
          {"uplink_gbps", ratio ? json_number(tier.up.fastest.gbps()) : Json()}};
}

Json network_json(const Fabric& fabric, NetworkId id) {
  const Network& network = fabric.networks[id];
  const NetworkSummary summary = summarize(fabric, id);
  Json tiers = Json::array();
  for (const TierSummary& tier : summary.tiers) {
    tiers.push_back(tier_json(tier));
  }
  return {{"topology", network.topology},
          {"technology", row_of(kTechnologies, network.technology).name},
          {"rails", network.nics_per_server},
          {"planes", network.planes},
          {"pods", network.pods},
          {"switches", network.switches.size()},
          {"links", network.links.size()},
          {"injection_tbps", json_number(summary.injection.tbps())},
          {"bisection_tbps", json_number(summary.bisection.tbps())},
          {"tiers", tiers}};
}

std::string links_cell(const LinkTotal& links) {
  return links.count == 0
             ? "-"
             : fmt::format("{} x {}", with_commas(links.count), to_text(links.fastest));
}

std::string ratio_cell(std::optional<double> ratio) {
  if (!ratio) {
    return "-";
  }
  return *ratio >= 1 ? fmt::format("{:.3g}:1", *ratio) : fmt::format("1:{:.3g}", 1 / *ratio);
}

std::string network_text(const Fabric& fabric, NetworkId id) {
  const Network& network = fabric.networks[id];
  const NetworkSummary summary = summarize(fabric, id);
  std::string text =
      fmt::format("\n{}: {}, {}, {} of {}", network.name, network.topology,
                  row_of(kTechnologies, network.technology).name,
                  counted(network.nics_per_server, "rail"), to_text(network.nic_speed));
  text += network.planes > 1 ? ", " + counted(network.planes, "plane") : "";
  text += network.pods > 1 ? ", " + counted(network.pods, "pod") : "";
  std::vector<Row> rows{{"tier", "role", "switches", "downlinks", "uplinks", "oversubscription"}};
  for (const TierSummary& tier : summary.tiers) {
    rows.push_back({std::to_string(tier.tier), tier.role, with_commas(tier.switches),
                    links_cell(tier.down), links_cell(tier.up),
                    ratio_cell(tier.oversubscription())});
  }
  return fmt::format(
      "{}\n{}{} and {}. Capacity: {:g} Tb/s from all NICs, {:g} Tb/s of bisection.\n", text,
      format_table("rlrrrr", rows), counted(std::ssize(network.switches), "switch"),
      counted(std::ssize(network.links), "link"), summary.injection.tbps(),
      summary.bisection.tbps());
}

}  // namespace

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
