#include "front/page/fabric_sections.h"

#include <fmt/core.h>

#include <set>

#include "model/fabric/naming.h"

namespace railfab {
namespace {

struct SectionSize {
  std::size_t hosts = 0;
  std::size_t host_links = 0;

  bool reaches(SectionSize limit) const {
    return hosts >= limit.hosts || host_links >= limit.host_links;
  }
};

// A screen shows this much with each GPU still large enough to click.
constexpr SectionSize kBeyondOnePicture{289, 4097};
// Without pods, a section ends with the stripe that reaches this.
constexpr SectionSize kUsualSection{128, 2048};
// The pod of 128-port switches, or the stripe of 512-port switches in eight planes.
constexpr SectionSize kLargestSection{512, 16'384};
// Three tiers for 4,096 GPUs, which take about 1 MB of a report.
constexpr std::size_t kMostLinksHeldWhole = 12'288;

std::string area_title(const Network& network, const Device& leaf) {
  if (network.pods > 1 && leaf.pod != kNoLabel) {
    return fmt::format("pod {}", leaf.pod);
  }
  return leaf.zone == kNoLabel ? "" : fmt::format("zone {}", leaf.zone);
}

std::vector<DeviceId> hosts_in_network(const Fabric& fabric, NetworkId network) {
  std::vector<DeviceId> hosts;
  for (const NicId nic : fabric.networks[network].nics) {
    if (hosts.empty() || hosts.back() != fabric.nics[nic].host) {
      hosts.push_back(fabric.nics[nic].host);
    }
  }
  return hosts;
}

std::vector<FabricSections::Section> sections_of_hosts(const Fabric& fabric, NetworkId id) {
  const Network& network = fabric.networks[id];
  const std::vector<DeviceId> hosts = hosts_in_network(fabric, id);
  if (!SectionSize{hosts.size(), network.nics.size() * network.links_per_nic}.reaches(
          kBeyondOnePicture)) {
    return {{.hosts = hosts}};
  }
  std::vector<FabricSections::Section> sections;
  std::map<std::string, std::size_t> open_by_area;
  std::vector<SectionSize> sizes;
  int last_stripe = kNoLabel;
  for (const DeviceId host : hosts) {
    const std::vector<LinkId> links = links_in_network(fabric, host, id);
    const Device& leaf = fabric.devices[fabric.links[links.front()].b.device];
    const std::string area = area_title(network, leaf);
    const int stripe = leaf.group == kNoLabel ? leaf.slot : leaf.group;
    const bool starts_stripe = std::exchange(last_stripe, stripe) != stripe;
    const auto [open, is_new] = open_by_area.try_emplace(area, sections.size());
    if (is_new || sizes[open->second].reaches(kLargestSection) ||
        (area.empty() && starts_stripe && sizes[open->second].reaches(kUsualSection))) {
      if (!is_new && !area.empty()) {
        sections[open->second].title = "part of " + area;
      }
      sections.push_back({is_new ? area : sections[open->second].title});
      sizes.emplace_back();
      open->second = sections.size() - 1;
    }
    sections[open->second].hosts.push_back(host);
    ++sizes[open->second].hosts;
    sizes[open->second].host_links += links.size();
  }
  return sections;
}

// A switch belongs where all that is below it does.
void give_switches_to_sections(const Fabric& fabric, FabricSections& cut) {
  constexpr int kShared = -2;
  IdVector<DeviceId, int> section_of(fabric.devices.size(), kNoLabel);
  for (std::size_t index = 0; index < cut.sections.size(); ++index) {
    for (const DeviceId host : cut.sections[index].hosts) {
      section_of[host] = static_cast<int>(index);
    }
  }
  const Network& network = fabric.networks[cut.network];
  for (int tier = 1; tier <= std::ssize(network.tiers); ++tier) {
    for (const DeviceId id : network.switches) {
      if (fabric.devices[id].tier != tier) {
        continue;
      }
      int& own = section_of[id] = cut.sections.size() == 1 ? 0 : kNoLabel;
      for (const ArcId arc : fabric.arcs_from(id)) {
        const int below = section_of[fabric.head(arc).device];
        if (fabric.rises(reversed(arc)) && below != kNoLabel) {
          own = own == kNoLabel || own == below ? below : kShared;
        }
      }
      (own < 0 ? cut.shared : cut.sections[own].switches).push_back(id);
    }
  }
}

Json count_by_role_json(const PageModel& model, std::span<const DeviceId> devices) {
  const Fabric& fabric = model.cluster().fabric;
  std::map<std::pair<int, std::string_view>, std::pair<int, int>> counts;
  for (const DeviceId id : devices) {
    auto& [count, failed] = counts[{fabric.devices[id].tier, fabric.devices[id].role}];
    ++count;
    failed += has_failed(fabric, model.options.conditions, id) ? 1 : 0;
  }
  Json rows = Json::array();
  for (const auto& [kind, count] : counts) {
    rows.push_back({{"tier", kind.first},
                    {"role", kind.second},
                    {"count", count.first},
                    {"failed", count.second}});
  }
  return rows;
}

Json section_totals_json(const PageModel& model, const FabricSections::Section& section) {
  const Fabric& fabric = model.cluster().fabric;
  std::set<LinkId> down;
  for (const DeviceId id : section.switches) {
    for (const ArcId arc : fabric.arcs_from(id)) {
      if (!model.options.conditions.is_up(link_of(arc))) {
        down.insert(link_of(arc));
      }
    }
  }
  return {{"title", if_told(section.title)},
          {"first", fabric.devices[section.hosts.front()].name},
          {"last", fabric.devices[section.hosts.back()].name},
          {"hosts", count_by_role_json(model, section.hosts)},
          {"switches", count_by_role_json(model, section.switches)},
          {"links_down", down.size()}};
}

Json network_outline_json(const PageModel& model, NetworkId id) {
  const Fabric& fabric = model.cluster().fabric;
  const Network& network = fabric.networks[id];
  const FabricSections cut = cut_into_sections(fabric, id);
  Json sections = Json::array();
  for (const auto& section : cut.sections) {
    sections.push_back(section_totals_json(model, section));
  }
  return {{"name", network.name},
          {"topology", network.topology},
          {"technology", row_of(kTechnologies, network.technology).name},
          {"is_clos", network.routing == RoutingRule::up_down},
          {"shape", network.shape},
          {"rails", network.nics_per_server},
          {"planes", network.planes},
          {"sections", sections},
          {"shared", count_by_role_json(model, cut.shared)}};
}

Json drawn_device_json(const PageModel& model, DeviceId id, bool is_outside) {
  const Fabric& fabric = model.cluster().fabric;
  const Device& device = fabric.devices[id];
  Json json{{"name", fabric.devices[fabric.chassis(id)].name},
            {"role", device.role},
            {"tier", device.tier},
            {"slot", device.slot}};
  for (const auto& [name, label] : {std::pair{"site", device.site},
                                    {"zone", device.zone},
                                    {"pod", device.pod},
                                    {"group", device.group},
                                    {"rail", device.rail},
                                    {"plane", device.plane}}) {
    if (label != kNoLabel) {
      json[name] = label;
    }
  }
  if (fabric.server_ids().contains(fabric.chassis(id))) {
    json["server"] = index_of(fabric.chassis(id));
  }
  if (is_outside) {
    json["is_outside"] = true;
  }
  if (has_failed(fabric, model.options.conditions, id)) {
    json["is_down"] = true;
  }
  return json;
}

std::vector<LinkId> links_of_section(const Fabric& fabric, NetworkId network,
                                     const std::set<DeviceId>& members) {
  std::set<LinkId> links;
  for (const DeviceId id : members) {
    for (const ArcId arc : fabric.arcs_from(id)) {
      if (fabric.network_of(link_of(arc)) == network && !fabric.is_internal(link_of(arc))) {
        links.insert(link_of(arc));
      }
    }
  }
  return {links.begin(), links.end()};
}

}  // namespace

std::size_t FabricSections::offline_count(const Fabric& fabric) const {
  return fabric.networks[network].links.size() <= kMostLinksHeldWhole ? sections.size() : 1;
}

FabricSections cut_into_sections(const Fabric& fabric, NetworkId network) {
  FabricSections cut{network, sections_of_hosts(fabric, network)};
  give_switches_to_sections(fabric, cut);
  return cut;
}

std::vector<LinkId> links_in_network(const Fabric& fabric, DeviceId host, NetworkId network) {
  std::vector<LinkId> links;
  for (const NicId nic : fabric.nics_of(host, network)) {
    for (const LinkId link : fabric.nics[nic].links) {
      links.push_back(link);
    }
  }
  return links;
}

bool has_failed(const Fabric& fabric, const Conditions& conditions, DeviceId device) {
  const auto arcs = fabric.arcs_from(device);
  return !arcs.empty() &&
         std::ranges::none_of(arcs, [&](ArcId arc) { return conditions.is_up(link_of(arc)); });
}

Json fabric_outline_json(const PageModel& model) {
  const Fabric& fabric = model.cluster().fabric;
  const ScaleUpSpec& scale_up = fabric.servers.scale_up;
  Json domains = Json::array();
  Json networks = Json::array();
  for (const NetworkId id : fabric.networks.ids()) {
    const Network& network = fabric.networks[id];
    networks.push_back(network_outline_json(model, id));
    domains.push_back({{"name", network.name}, {"network", network.name}});
    for (const std::string& guest : network.guests) {
      domains.push_back({{"name", guest}, {"network", network.name}});
    }
  }
  Json gpu_rails = Json::array();
  for (const GpuId gpu : fabric.gpus_of(DeviceId{0})) {
    gpu_rails.push_back(fabric.nics[fabric.nics_of(gpu).first].rail);
  }
  return {{"gpu_rails", gpu_rails},
          {"scale_up",
           {{"gpus", scale_up.gpus.value},
            {"is_mesh", scale_up.is_mesh},
            {"bandwidth_GBps", json_number(scale_up.bandwidth.bytes_per_second() / 1e9)}}},
          {"domains", domains},
          {"networks", networks}};
}

Json fabric_section_json(const PageModel& model, const FabricSections& cut, std::size_t index) {
  const Fabric& fabric = model.cluster().fabric;
  const auto& section = cut.sections[index];
  std::set<DeviceId> members(section.hosts.begin(), section.hosts.end());
  members.insert(section.switches.begin(), section.switches.end());
  const std::vector<LinkId> links = links_of_section(fabric, cut.network, members);

  std::map<DeviceId, std::size_t> places;
  for (const DeviceId id : members) {
    places[id];
  }
  for (const LinkId link : links) {
    places[fabric.links[link].a.device];
    places[fabric.links[link].b.device];
  }
  Json devices = Json::array();
  for (auto& [id, place] : places) {
    place = devices.size();
    devices.push_back(drawn_device_json(model, id, !members.contains(id)));
  }
  Json rows = Json::array();
  for (const LinkId id : links) {
    const Link& link = fabric.links[id];
    const int rail = fabric.server_ids().contains(link.a.device)
                         ? link.a.port
                         : fabric.devices[link.a.device].rail;
    rows.push_back({places[link.a.device], places[link.b.device], port_name(fabric, upward(id)),
                    port_name(fabric, downward(id)), link.a.port, link.b.port,
                    json_number(link.speed.gbps()), json_label(rail),
                    model.options.conditions.is_up(id)});
  }
  return {{"network", fabric.networks[cut.network].name},
          {"index", index},
          {"devices", std::move(devices)},
          {"links", std::move(rows)}};
}

}  // namespace railfab
