#include "front/report/network_report.h"

#include <fmt/format.h>

#include <set>

#include "front/report/table.h"
#include "model/fabric/summary.h"

namespace railfab {
namespace {

constexpr auto kRoutingNames = std::to_array<Named<RoutingRule>>({
    {"up-down", RoutingRule::up_down},
    {"shortest-path", RoutingRule::shortest_path},
    {"minimal", RoutingRule::between_groups},
    {"dimension-order", RoutingRule::dimension_order},
});

std::string_view routing_name(const Network& network) {
  return network.valiant ? "valiant" : row_of(kRoutingNames, network.routing).name;
}

int count_labels(const Fabric& fabric, const Network& network, int Device::* label) {
  std::set<int> values;
  for (const DeviceId device : network.switches) {
    values.insert(fabric.devices[device].*label);
  }
  values.erase(kNoLabel);
  return std::max(static_cast<int>(values.size()), 1);
}

Json optional_number(std::optional<double> value) { return value ? json_number(*value) : Json(); }

Json tier_json(const TierSummary& tier) {
  return {
      {"tier", tier.tier},
      {"role", tier.role},
      {"switches", tier.switches},
      {"downlinks", tier.down.count},
      {"uplinks", tier.up.count},
      {"oversubscription", optional_number(tier.oversubscription)},
      {"downlink_gbps", json_number(tier.down.fastest.gbps())},
      {"uplink_gbps", tier.up.count > 0 ? json_number(tier.up.fastest.gbps()) : Json()},
      {"peer_links", tier.across.count},
      {"global_links", tier.global.count},
      {"ports",
       {{"used", tier.ports.used}, {"free", tier.ports.free}, {"reserved", tier.ports.reserved}}},
      {"oversubscription_fullest", optional_number(tier.worst_oversubscription)},
      {"oversubscription_full_growth", optional_number(tier.full_oversubscription)},
      {"oversubscription_one_above_down", optional_number(tier.degraded_oversubscription)}};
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

std::string describe_nics(const Fabric& fabric, const Network& network) {
  if (fabric.is_internal(network.links.first)) {
    const auto links = std::ssize(fabric.arcs_from(network.switches.first)) - 1;
    return fmt::format("{} of {} a GPU", counted(links, "link"),
                       to_text(network.tiers.front().model.speed.value));
  }
  return fmt::format("{} of {}{}", counted(network.nics_per_server, "rail"),
                     to_text(network.nic_speed),
                     network.links_per_nic > network.planes
                         ? fmt::format(" over {}", counted(network.links_per_nic, "leaf"))
                         : "");
}

std::string describe_network(const Fabric& fabric, const Network& network) {
  std::vector<std::string> parts{network.topology,
                                 std::string(row_of(kTechnologies, network.technology).name),
                                 describe_nics(fabric, network)};
  const bool is_clos = network.routing == RoutingRule::up_down;
  const bool shows_groups = !is_clos || count_labels(fabric, network, &Device::rail) > 1;
  for (const auto& [count, noun] :
       {std::pair{network.planes, "plane"},
        {network.pods, "pod"},
        {count_labels(fabric, network, &Device::zone), "zone"},
        {count_labels(fabric, network, &Device::site), "site"},
        {shows_groups ? count_labels(fabric, network, &Device::group) : 1,
         is_clos ? "stripe" : "group"}}) {
    if (count > 1) {
      parts.push_back(counted(count, noun));
    }
  }
  if (!network.shape.empty()) {
    parts.push_back(fmt::format("{}", fmt::join(network.shape, " x ")));
  }
  if (!is_clos) {
    parts.push_back(fmt::format("{} routing", routing_name(network)));
  }
  if (!network.nodes.empty()) {
    parts.push_back(counted(std::ssize(network.nodes), "other host"));
  }
  if (!network.guests.empty()) {
    parts.push_back(fmt::format("shared with {}", fmt::join(network.guests, " and ")));
  }
  return fmt::format("\n{}: {}\n", network.name, fmt::join(parts, ", "));
}

std::string tier_table(const std::vector<TierSummary>& tiers) {
  std::vector<Row> rows{
      {"tier", "role", "switches", "downlinks", "uplinks", "ports used", "free", "reserved"}};
  std::string ratios;
  for (const TierSummary& tier : tiers) {
    rows.push_back({std::to_string(tier.tier), tier.role, with_commas(tier.switches),
                    links_cell(tier.down), links_cell(tier.up), with_commas(tier.ports.used),
                    with_commas(tier.ports.free), with_commas(tier.ports.reserved)});
    if (tier.across.count > 0) {
      ratios += fmt::format("From {0} to {0}: {1}{2}.\n", tier.role, links_cell(tier.across),
                            tier.global.count > 0 ? fmt::format(", {} of them between groups",
                                                                with_commas(tier.global.count))
                                                  : "");
    }
    if (!tier.oversubscription) {
      continue;
    }
    const std::string today = ratio_cell(tier.oversubscription);
    const auto if_other = [&](std::optional<double> ratio, std::string_view when) {
      return ratio_cell(ratio) == today ? "" : fmt::format(", {} {}", ratio_cell(ratio), when);
    };
    ratios += fmt::format(
        "Oversubscription at the {}: {} as cabled{}{}, {} with one {} down.\n", tier.role, today,
        if_other(tier.worst_oversubscription, "on the fullest"),
        if_other(tier.full_oversubscription, "at max_count"),
        tier.degraded_oversubscription ? ratio_cell(tier.degraded_oversubscription) : "cut off",
        tiers[tier.tier].role);
  }
  return format_table("rlrrrrrr", rows) + ratios;
}

}  // namespace

Json network_json(const Fabric& fabric, NetworkId id) {
  const Network& network = fabric.networks[id];
  const NetworkSummary summary = summarize(fabric, id);
  Json tiers = Json::array();
  for (const TierSummary& tier : summary.tiers) {
    tiers.push_back(tier_json(tier));
  }
  const double injection = summary.injection.tbps();
  return {{"topology", network.topology},
          {"technology", row_of(kTechnologies, network.technology).name},
          {"routing", routing_name(network)},
          {"rails", network.nics_per_server},
          {"planes", network.planes},
          {"pods", network.pods},
          {"groups", count_labels(fabric, network, &Device::group)},
          {"zones", count_labels(fabric, network, &Device::zone)},
          {"sites", count_labels(fabric, network, &Device::site)},
          {"shape", network.shape},
          {"nodes", network.nodes.size()},
          {"shared_by", network.guests},
          {"switches", summary.switches},
          {"links", summary.links},
          {"diameter", summary.diameter},
          {"injection_tbps", json_number(injection)},
          {"server_tbps", json_number(injection / fabric.servers.count)},
          {"rail_tbps", json_number(injection / network.nics_per_server)},
          {"plane_tbps", json_number(injection / network.planes)},
          {"bisection_tbps", json_number(summary.bisection.tbps())},
          {"tiers", tiers}};
}

std::string network_text(const Fabric& fabric, NetworkId id) {
  const Network& network = fabric.networks[id];
  const NetworkSummary summary = summarize(fabric, id);
  const double injection = summary.injection.tbps();
  std::string text =
      describe_network(fabric, network) + (summary.tiers.empty() ? "" : tier_table(summary.tiers));
  text += fmt::format(
      "{} and {}, with a diameter of {}.\nCapacity in Tb/s: {:g} from all NICs, {:g} a server, "
      "{:g} a rail, {}{:g} of bisection.\n",
      counted(summary.switches, "switch"), counted(summary.links, "link"), summary.diameter,
      injection, injection / fabric.servers.count, injection / network.nics_per_server,
      network.planes > 1 ? fmt::format("{:g} a plane, ", injection / network.planes) : "",
      summary.bisection.tbps());
  if (network.cross_rail == CrossRail::impossible) {
    text +=
        "No switch joins the rails: traffic changes rails inside the sender, and a failed NIC or "
        "leaf stops the job.\n";
  }
  return text;
}

}  // namespace railfab
