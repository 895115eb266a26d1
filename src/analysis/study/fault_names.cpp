#include "analysis/study/fault_names.h"

#include <fmt/core.h>

#include "core/quantity.h"
#include "core/text.h"
#include "core/text_match.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

// The ports on the outside of a chassis, those of the routers within it included.
std::vector<ArcId> arcs_of_chassis(const Fabric& fabric, DeviceId device) {
  const auto own = fabric.arcs_from(device);
  std::vector<ArcId> arcs(own.begin(), own.end());
  for (const ArcId inward : own) {
    if (fabric.is_internal(link_of(inward))) {
      std::ranges::copy_if(fabric.arcs_from(fabric.head(inward).device), std::back_inserter(arcs),
                           [&](ArcId arc) { return !fabric.is_internal(link_of(arc)); });
    }
  }
  return arcs;
}

/// Each way to read a name as a device, a colon and the rest.
std::vector<std::pair<DeviceId, std::string_view>> device_prefixes(const Fabric& fabric,
                                                                   std::string_view name) {
  // Each try searches every device.
  constexpr int kMostColons = 16;
  std::vector<std::pair<DeviceId, std::string_view>> readings;
  auto colon = name.find(':');
  for (int i = 0; i < kMostColons && colon != std::string_view::npos; ++i) {
    if (const auto device = device_named(fabric, trim(name.substr(0, colon)))) {
      readings.emplace_back(*device, trim(name.substr(colon + 1)));
    }
    colon = name.find(':', colon + 1);
  }
  return readings;
}

}  // namespace

std::optional<DeviceId> device_named(const Fabric& fabric, std::string_view name) {
  const std::string lower = to_lower(name);
  std::optional<DeviceId> in_other_case;
  for (const DeviceId id : fabric.devices.ids()) {
    const std::string& known = fabric.devices[id].name;
    if (known.size() != name.size() || fabric.chassis(id) != id) {
      continue;
    }
    if (known == name) {
      return id;
    }
    if (!in_other_case && to_lower(known) == lower) {
      in_other_case = id;
    }
  }
  return in_other_case;
}

std::vector<ArcId> arcs_named(const Fabric& fabric, std::string_view name) {
  for (const auto& [device, port] : device_prefixes(fabric, name)) {
    const std::string wanted = to_lower(port);
    std::vector<ArcId> arcs = arcs_of_chassis(fabric, device);
    // Under SONiC the first leg has the whole port's name, and is the one meant.
    const auto own = std::ranges::find(arcs, wanted,
                                       [&](ArcId arc) { return to_lower(port_name(fabric, arc)); });
    if (own != arcs.end()) {
      return {*own};
    }
    std::erase_if(
        arcs, [&](ArcId arc) { return to_lower(port_name_without_leg(fabric, arc)) != wanted; });
    if (!arcs.empty()) {
      return arcs;
    }
  }
  return {};
}

std::optional<GpuId> gpu_named(const Fabric& fabric, const Text& name) {
  if (is_all_digits(name.value)) {
    return id_at<GpuId>(parse_integer(name, "the GPU rank", {0, fabric.gpu_count() - 1}));
  }
  for (auto [device, index] : device_prefixes(fabric, name.value)) {
    if (to_lower(index).starts_with("gpu")) {
      index.remove_prefix(3);
    }
    if (fabric.server_ids().contains(device) && is_all_digits(index)) {
      return fabric.gpus_of(device)[parse_integer(
          {std::string(index), name.where}, "the GPU of a server", {0, fabric.servers.gpus - 1})];
    }
  }
  return std::nullopt;
}

void refuse_unknown_device(const Fabric& fabric, const Text& name) {
  std::vector<std::string> known;
  if (const auto readings = device_prefixes(fabric, name.value); !readings.empty()) {
    const auto& [device, port] = readings.back();
    for (const ArcId arc : arcs_of_chassis(fabric, device)) {
      known.push_back(port_name(fabric, arc));
    }
    const std::string owner = printable(fabric.devices[device].name);
    if (fabric.server_ids().contains(device) && is_all_digits(port)) {
      throw InputError({"unknown_name", name.where,
                        fmt::format("{} has no cabled port {}", owner, in_quotes(port)),
                        fmt::format("write gpu={0}:{1} for the GPU, or {0}:{2} for a port", owner,
                                    port, printable(nearest(port, known)))});
    }
    throw InputError({"unknown_name", name.where,
                      fmt::format("{} has no cabled port {}", owner, in_quotes(port)),
                      known.empty() ? "name the device alone"
                                    : fmt::format("the nearest is {}:{}", owner,
                                                  printable(nearest(port, known)))});
  }
  for (const DeviceId id : fabric.devices.ids()) {
    if (fabric.chassis(id) == id) {
      known.push_back(fabric.devices[id].name);
    }
  }
  const std::string device = name.value.substr(0, name.value.rfind(':'));
  throw InputError({"unknown_name", name.where, "there is no device named " + in_quotes(device),
                    fmt::format("the nearest is {}; 'railfab design -o DIR' lists them all. A "
                                "rack, rail or the like needs its kind, as in rack=NAME",
                                printable(nearest(device, known)))});
}

std::string gpu_label(const Fabric& fabric, GpuId gpu) {
  return fmt::format("{}:{}", fabric.devices[fabric.server_of(gpu)].name,
                     index_of(gpu) % fabric.servers.gpus);
}

std::string nic_label(const Fabric& fabric, NicId nic) {
  return fabric.devices[fabric.nics[nic].host].name + ':' +
         port_name_without_leg(fabric, upward(fabric.nics[nic].links.first));
}

}  // namespace railfab
