#include "analysis/study/fault_kinds.h"

#include <map>
#include <memory>

#include "analysis/study/fault_names.h"
#include "model/fabric/naming.h"
#include "plan/workload/job.h"

namespace railfab {
namespace {

/// The ids that pass `keep`, as a kind.
template <class Id, class Keep, class Name, class Make>
FaultKind faults_among(std::optional<Component> component, IdRange<Id> all, Keep keep, Name name,
                       Make make) {
  const auto ids = std::make_shared<std::vector<Id>>();
  for (const Id id : all) {
    if (keep(id)) {
      ids->push_back(id);
    }
  }
  return {component, ids->size(), [ids, name](std::size_t i) { return name((*ids)[i]); },
          [ids, make](std::size_t i) { return make((*ids)[i]); }};
}

using NamedFaults = std::vector<std::pair<std::string, Fault>>;

FaultKind faults_listed(Component component, NamedFaults faults) {
  const auto list = std::make_shared<NamedFaults>(std::move(faults));
  return {component, list->size(), [list](std::size_t i) { return (*list)[i].first; },
          [list](std::size_t i) { return (*list)[i].second; }};
}

// A cluster that is all one pod has no pod to lose.
FaultKind faults_numbered(Component component, std::map<int, Fault> by_number) {
  NamedFaults faults;
  if (by_number.size() > 1) {
    for (auto& [number, fault] : by_number) {
      faults.emplace_back(std::to_string(number), std::move(fault));
    }
  }
  return faults_listed(component, std::move(faults));
}

FaultKind gpu_faults(const Fabric& fabric) {
  return {Component::gpu, static_cast<std::size_t>(fabric.gpu_count()),
          [&fabric](std::size_t i) { return gpu_label(fabric, id_at<GpuId>(i)); },
          [](std::size_t i) { return Fault{.gpus = {id_at<GpuId>(i)}}; }};
}

void add_links_of_nic(const Nic& nic, Fault& fault) {
  for (const LinkId link : nic.links) {
    fault.links.push_back(link);
  }
}

FaultKind nic_faults(const Fabric& fabric) {
  return {Component::nic, fabric.nics.size(),
          [&fabric](std::size_t i) { return nic_label(fabric, id_at<NicId>(i)); },
          [&fabric](std::size_t i) {
            Fault fault;
            add_links_of_nic(fabric.nics[id_at<NicId>(i)], fault);
            return fault;
          }};
}

FaultKind link_faults(const Fabric& fabric) {
  return faults_among(
      Component::link, fabric.links.ids(), [&](LinkId link) { return !fabric.is_internal(link); },
      [&fabric](LinkId link) { return device_and_port(fabric, upward(link)); },
      [](LinkId link) { return Fault{.links = {link}}; });
}

// A role of another name, such as a super-spine, fails at the rate of its tier.
std::optional<Component> component_of_role(const Fabric& fabric, std::string_view role) {
  if (const auto* known = std::ranges::find(kComponents, role, &Named<Component>::name);
      known != kComponents.end()) {
    return known->value;
  }
  const auto device = std::ranges::find(fabric.devices, role, &Device::role);
  if (device == fabric.devices.end() || device->tier == 0) {
    return std::nullopt;
  }
  constexpr std::array kByTier{Component::leaf, Component::spine, Component::core};
  return kByTier[std::min<std::size_t>(device->tier, kByTier.size()) - 1];
}

FaultKind role_faults(const Fabric& fabric, std::string_view role) {
  return faults_among(
      component_of_role(fabric, role), fabric.devices.ids(),
      [&](DeviceId id) { return fabric.devices[id].role == role && fabric.chassis(id) == id; },
      [&fabric](DeviceId id) { return fabric.devices[id].name; },
      [](DeviceId id) { return Fault{.devices = {id}}; });
}

FaultKind rail_faults(const Fabric& fabric) {
  const Network& backend = fabric.networks[kBackend];
  const bool has_rails = std::ranges::any_of(fabric.devices, [](const Device& device) {
    return device.network == kBackend && device.rail != kNoLabel;
  });
  std::map<int, Fault> rails;
  for (const NicId id : backend.nics) {
    if (const Nic& nic = fabric.nics[id]; has_rails && fabric.server_ids().contains(nic.host)) {
      add_links_of_nic(nic, rails[nic.rail]);
    }
  }
  return faults_numbered(Component::rail, std::move(rails));
}

// Side networks number their own planes and pods, so these go by the backend's.
FaultKind label_faults(const Fabric& fabric, Component component, int Device::* label) {
  std::map<int, Fault> places;
  for (const DeviceId id : fabric.devices.ids()) {
    const Device& device = fabric.devices[id];
    if (device.*label != kNoLabel &&
        (device.network == kBackend || fabric.server_ids().contains(id))) {
      places[device.*label].devices.push_back(id);
    }
  }
  return faults_numbered(component, std::move(places));
}

// Its servers stay cabled, and cannot work.
FaultKind service_faults(const Cluster& cluster) {
  NamedFaults faults;
  for (const SharedService& service : cluster.spec.reliability.shared_services) {
    Fault& fault = faults.emplace_back(service.name, Fault{}).second;
    const auto hosts =
        service.servers.value.empty() ? std::nullopt : std::optional(service.servers);
    for (const DeviceId server : find_servers(cluster.fabric, hosts)) {
      for (const GpuId gpu : cluster.fabric.gpus_of(server)) {
        fault.gpus.push_back(gpu);
      }
    }
  }
  return faults_listed(Component::service, std::move(faults));
}

}  // namespace

void Fault::apply(const Fabric& fabric, Conditions& conditions) const {
  for (const DeviceId device : devices) {
    conditions.fail(fabric, device);
  }
  for (const LinkId link : links) {
    conditions.fail(link);
  }
  for (const GpuId gpu : gpus) {
    conditions.fail(gpu);
    // In a switchless torus, the GPU is also a router.
    if (const LinkId link = fabric.nics[fabric.nics_of(gpu).first].links.first;
        fabric.is_internal(link)) {
      conditions.fail(fabric, fabric.links[link].b.device);
    }
  }
}

std::vector<LinkId> Fault::all_links(const Fabric& fabric) const {
  std::vector<LinkId> all = links;
  for (const DeviceId device : devices) {
    for (const ArcId arc : fabric.arcs_from(device)) {
      all.push_back(link_of(arc));
      if (fabric.is_host(device) && fabric.is_internal(link_of(arc))) {
        std::ranges::transform(fabric.arcs_from(fabric.head(arc).device), std::back_inserter(all),
                               link_of);
      }
    }
  }
  return all;
}

std::vector<std::string> FaultKinds::names() const {
  std::vector<std::string> names = names_in(kComponents);
  for (const Device& device : cluster_.fabric.devices) {
    if (device.inside == kNoId<DeviceId> && std::ranges::find(names, device.role) == names.end()) {
      names.push_back(device.role);
    }
  }
  return names;
}

FaultKind FaultKinds::kind(std::string_view name) {
  const Fabric& fabric = cluster_.fabric;
  const auto* known = std::ranges::find(kComponents, name, &Named<Component>::name);
  if (known == kComponents.end()) {
    return role_faults(fabric, name);
  }
  switch (known->value) {
    case Component::gpu:
      return gpu_faults(fabric);
    case Component::nic:
      return nic_faults(fabric);
    case Component::link:
      return link_faults(fabric);
    case Component::transceiver:
      return transceivers();
    case Component::rack:
      return racks();
    case Component::feed:
      return feeds();
    case Component::rail:
      return rail_faults(fabric);
    case Component::plane:
      return label_faults(fabric, Component::plane, &Device::plane);
    case Component::pod:
      return label_faults(fabric, Component::pod, &Device::pod);
    case Component::zone:
      return label_faults(fabric, Component::zone, &Device::zone);
    case Component::site:
      return label_faults(fabric, Component::site, &Device::site);
    case Component::service:
      return service_faults(cluster_);
    default:
      return role_faults(fabric, name);
  }
}

const Plant& FaultKinds::plant() {
  if (!plant_) {
    Warnings about_the_plant;
    plant_ = plan_plant(cluster_.spec, cluster_.fabric, about_the_plant);
    devices_in_rack_ = IdVector<RackId, std::vector<DeviceId>>(plant_->racks.size());
    for (const DeviceId id : plant_->mounts.ids()) {
      if (const RackId rack = plant_->mounts[id].rack;
          rack != kNoId<RackId> && cluster_.fabric.chassis(id) == id) {
        devices_in_rack_[rack].push_back(id);
      }
    }
  }
  return *plant_;
}

Fault FaultKinds::power_loss(const std::vector<FeedId>& feeds) {
  Fault fault;
  for (const RackId rack : plant().racks.ids()) {
    const IdRange<FeedId> own = plant_->racks[rack].feeds;
    bool is_dark = !own.empty();
    for (const FeedId feed : own) {
      is_dark = is_dark && std::ranges::find(feeds, feed) != feeds.end();
    }
    if (is_dark) {
      std::ranges::copy(devices_in_rack_[rack], std::back_inserter(fault.devices));
    }
  }
  return fault;
}

FaultKind FaultKinds::transceivers() {
  const Plant& own = plant();
  return faults_among(
      Component::transceiver, own.cages.ids(),
      [&](CageId cage) {
        return own.cages[cage].module != kNoId<PartId> && !own.cage_arcs[cage].empty();
      },
      [this](CageId cage) { return device_and_port(cluster_.fabric, plant_->cage_arcs[cage][0]); },
      [this](CageId cage) {
        Fault fault;
        std::ranges::transform(plant_->cage_arcs[cage], std::back_inserter(fault.links), link_of);
        return fault;
      });
}

FaultKind FaultKinds::racks() {
  return faults_among(
      Component::rack, plant().racks.ids(),
      [&](RackId rack) { return !devices_in_rack_[rack].empty(); },
      [this](RackId rack) { return plant_->racks[rack].name; },
      [this](RackId rack) { return Fault{.devices = devices_in_rack_[rack]}; });
}

FaultKind FaultKinds::feeds() {
  return {Component::feed, plant().feeds.size(),
          [this](std::size_t i) { return plant_->feeds[id_at<FeedId>(i)]; },
          [this](std::size_t i) { return power_loss({id_at<FeedId>(i)}); }};
}

}  // namespace railfab
