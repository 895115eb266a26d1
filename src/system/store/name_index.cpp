#include "system/store/name_index.h"

#include "core/short_names.h"
#include "model/fabric/naming.h"

namespace railfab {

NameIndex::NameIndex(const Fabric& fabric) : fabric_(fabric) {
  devices_.reserve(fabric.devices.size());
  for (const DeviceId id : fabric.devices.ids()) {
    devices_.emplace(fabric.devices[id].name, id);
  }
}

DeviceId NameIndex::device(std::string_view name) {
  if (fabric_.devices[last_].name == name) {
    return last_;
  }
  if (const auto found = devices_.find(name); found != devices_.end()) {
    return last_ = found->second;
  }
  if (unpadded_.empty()) {
    for (const DeviceId id : fabric_.devices.ids()) {
      const auto [known, is_first] =
          unpadded_.emplace(without_padding(fabric_.devices[id].name), id);
      known->second = is_first ? id : kNoId<DeviceId>;
    }
  }
  const auto found = unpadded_.find(without_padding(name));
  return found == unpadded_.end() ? kNoId<DeviceId> : found->second;
}

ArcId NameIndex::arc(DeviceId owner, std::string_view port) const {
  if (owner == kNoId<DeviceId>) {
    return kNoId<ArcId>;
  }
  const auto arcs = fabric_.arcs_from(owner);
  // The number in a name says where to start looking.
  const int number = port_number_in(fabric_, owner, port);
  const std::size_t start =
      fabric_.is_host(owner) ? number : std::ranges::lower_bound(arcs, number, {}, [&](ArcId own) {
                                          return int{fabric_.tail(own).port};
                                        }) - arcs.begin();
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    if (const ArcId own = arcs[(start + i) % arcs.size()]; port_name(fabric_, own) == port) {
      return own;
    }
  }
  return kNoId<ArcId>;
}

}  // namespace railfab
