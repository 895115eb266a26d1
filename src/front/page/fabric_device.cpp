#include "front/page/fabric_device.h"

#include "front/page/fabric_routing.h"
#include "front/page/fabric_sections.h"
#include "model/fabric/naming.h"
#include "plan/config/extra_config.h"
#include "plan/config/frr.h"
#include "plan/config/host_files.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

// These systems' targets render all switches at once, at about a millisecond each.
constexpr std::size_t kMostSwitchesRenderedForOne = 256;

Json prefixes_json(const DualPrefix& prefixes) {
  Json texts = Json::array();
  if (prefixes.ipv4) {
    texts.push_back(to_text(*prefixes.ipv4));
  }
  if (prefixes.ipv6) {
    texts.push_back(to_text(*prefixes.ipv6));
  }
  return texts;
}

Json session_counts_json(const PageModel& model, DeviceId id) {
  int count = 0;
  int up = 0;
  for (const ArcId arc : model.cluster().fabric.arcs_from(id)) {
    const int sessions = bgp_sessions_on(model.cluster(), link_of(arc));
    count += sessions;
    up += model.options.conditions.is_up(link_of(arc)) ? sessions : 0;
  }
  return {{"count", count}, {"up", up}};
}

}  // namespace

DeviceDescriber::DeviceDescriber(const PageModel& model)
    : model_(model), fabric_(model.cluster().fabric), plans_(model.deployment.plans()) {}

const Forwarding& DeviceDescriber::forwarding_of(NetworkId network) {
  return forwardings_.try_emplace(network, fabric_, network, model_.options.conditions)
      .first->second;
}

Json DeviceDescriber::port_json(ArcId arc) const {
  const LinkId link = link_of(arc);
  const NetworkId network = fabric_.network_of(link);
  return {port_name(fabric_, arc),
          fabric_.devices[fabric_.chassis(fabric_.head(arc).device)].name,
          port_name(fabric_, reversed(arc)),
          json_number(fabric_.speed(arc).gbps()),
          prefixes_json(plans_.addresses.covers(network) ? plans_.addresses.port_addresses(arc)
                                                         : DualPrefix{}),
          bgp_sessions_on(model_.cluster(), link),
          model_.options.conditions.is_up(link)};
}

// Users see the ports of a router inside a server as the server's.
Json DeviceDescriber::ports_json(DeviceId id) const {
  Json ports = Json::array();
  for (const ArcId arc : fabric_.arcs_from(id)) {
    if (!fabric_.is_internal(link_of(arc))) {
      ports.push_back(port_json(arc));
      continue;
    }
    for (const ArcId onward : fabric_.arcs_from(fabric_.head(arc).device)) {
      if (!fabric_.is_internal(link_of(onward))) {
        ports.push_back(port_json(onward));
      }
    }
  }
  return ports;
}

std::optional<File> DeviceDescriber::startup_file_of(DeviceId switch_id) {
  const Network& network = fabric_.networks[fabric_.devices[switch_id].network];
  const NetworkOs os = network.settings.os.value;
  if (os == NetworkOs::plain_linux ||
      fabric_.devices.size() - fabric_.servers.count > kMostSwitchesRenderedForOne) {
    return std::nullopt;
  }
  const bool is_sonic = os == NetworkOs::sonic;
  const auto [files, is_new] = system_files_.try_emplace(os);
  if (is_new) {
    Warnings told_by_build;
    Progress silent;
    files->second =
        (is_sonic ? render_sonic_target : render_cumulus_target)(plans_, told_by_build, silent);
  }
  const auto own = std::ranges::find(files->second,
                                     plain_name(fabric_.devices[switch_id].name) +
                                         (is_sonic ? "/config_db.json" : "/startup.yaml"),
                                     &File::path);
  return own == files->second.end() ? std::nullopt : std::optional(*own);
}

std::vector<File> DeviceDescriber::config_of(DeviceId id) {
  const Device& device = fabric_.devices[id];
  const std::string folder = plain_name(device.name);
  std::vector<File> files;
  if (fabric_.is_host(id)) {
    if (!planes_) {
      planes_ = plane_ranges(plans_);
    }
    if (const auto ports = host_ports(plans_, id, *planes_); !ports.empty()) {
      files.push_back({folder + "/netplan.yaml", render_netplan(ports)});
    }
  } else if (plans_.addresses.runs_bgp(device.network)) {
    const auto startup = startup_file_of(id);
    if (startup) {
      files.push_back(*startup);
    }
    if (!startup || fabric_.networks[device.network].settings.os.value == NetworkOs::sonic) {
      files.push_back({folder + "/frr.conf", render_frr(plans_, switch_routing(plans_, id))});
    }
  }
  Warnings told_by_build;
  apply_extra_config(plans_, {}, files, told_by_build);
  return files;
}

Json DeviceDescriber::describe(DeviceId id) {
  const Device& device = fabric_.devices[id];
  const Mount& mount = plans_.plant.mounts[id];
  Json json{{"name", device.name},
            {"role", device.role},
            {"is_down", has_failed(fabric_, model_.options.conditions, id)},
            {"ports", ports_json(id)},
            {"sessions", session_counts_json(model_, id)},
            {"configs", Json::array()}};
  if (mount.rack != kNoId<RackId>) {
    json["rack"] = plans_.plant.racks[mount.rack].name;
    json["unit"] = mount.unit;
  }
  if (!fabric_.is_host(id)) {
    json["model"] = if_told(fabric_.networks[device.network].tiers[device.tier - 1].model.model);
    json["next_hops"] = next_hops_json(forwarding_of(device.network), id);
    if (plans_.addresses.runs_bgp(device.network)) {
      json["asn"] = plans_.addresses.asn(id);
      json["loopbacks"] = prefixes_json(plans_.addresses.loopbacks(id));
    }
  } else if (fabric_.server_ids().contains(id)) {
    json["model"] = if_told(fabric_.servers.model);
  }
  try {
    for (const File& file : config_of(id)) {
      json["configs"].push_back({{"path", file.path}, {"text", file.content}});
    }
  } catch (const InfeasibleError& error) {
    json["why_no_config"] = error.diagnostic().cause;
  }
  return json;
}

}  // namespace railfab
