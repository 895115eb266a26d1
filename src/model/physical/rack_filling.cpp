#include "model/physical/rack_filling.h"

#include <fmt/core.h>

#include <span>

#include "model/physical/anchors.h"

namespace railfab {
namespace {

struct ServerRack {
  FilledRack rack;
  int hall = 0;
  /// What should stand near it, in the row's network racks.
  std::vector<DeviceId> neighbors;
};

class RackFiller {
 public:
  RackFiller(const Spec& spec, const Fabric& fabric, const IdVector<DeviceId, RackLoad>& loads)
      : spec_(spec),
        fabric_(fabric),
        loads_(loads),
        limits_(spec),
        anchors_(find_anchors(fabric, spec.site.switch_placement)) {}

  std::vector<FilledRow> fill() {
    require_room();
    for (int server = 0; server < fabric_.servers.count;) {
      const int end = add_servers(server);
      for (const Anchored& anchored : anchored_to(server, end)) {
        add_neighbor(anchored);
      }
      server = end;
    }
    for (ServerRack& rack : server_racks_) {
      add_to_row(rack);
    }
    close_row();
    return std::move(rows_);
  }

 private:
  const Device& server_at(int index) const { return fabric_.devices[id_at<DeviceId>(index)]; }
  int hall_of(int server) const { return std::max(server_at(server).zone, 0); }
  RackLoad server_load() const { return loads_[DeviceId{0}]; }
  int per_rack() const { return spec_.servers.per_rack.value; }

  std::span<const Anchored> anchored_to(int first, int end) const {
    const auto at = [this](int server) {
      return std::ranges::lower_bound(anchors_, id_at<DeviceId>(server), {}, &Anchored::server);
    };
    return {at(first), at(end)};
  }

  void require_room() const {
    const int together = std::clamp(per_rack(), 1, fabric_.servers.count);
    limits_.require_room(server_load(), together,
                         together > 1 ? "a rack of " + counted(together, "server") : "a server");
    for (const Anchored& anchored : anchors_) {
      if (!limits_.hold(loads_[anchored.device])) {
        limits_.require_room(loads_[anchored.device], 1,
                             in_quotes(fabric_.devices[anchored.device].name));
      }
    }
  }

  void put(FilledRack& rack, DeviceId device) const {
    rack.devices.push_back(device);
    rack.load = rack.load + loads_[device];
  }

  // With the leaves on top of them.
  RackLoad load_of_servers(int first, int end) const {
    RackLoad load = server_load() * (end - first);
    for (const Anchored& anchored : anchored_to(first, end)) {
      load = anchored.is_top_of_rack ? load + loads_[anchored.device] : load;
    }
    return load;
  }

  // A scale-up domain never starts in a rack that cannot hold all of it. Nor does a leaf's group
  // of servers, if a rack of their own would.
  RackLoad load_to_keep_together(int server) const {
    const int domain = fabric_.servers.scale_up.gpus.value / fabric_.servers.gpus;
    if (domain > 1 && server % domain == 0) {
      return load_of_servers(server, std::min(server + domain, fabric_.servers.count));
    }
    const int group = server_at(server).group;
    if (spec_.site.switch_placement == SwitchPlacement::top_of_rack && domain <= 1 &&
        (server == 0 || server_at(server - 1).group != group)) {
      int end = server;
      while (end < fabric_.servers.count && server_at(end).group == group) {
        ++end;
      }
      if (const RackLoad load = load_of_servers(server, end); limits_.hold(load)) {
        return load;
      }
    }
    return server_load();
  }

  // Adds the next server, or where they come as whole racks the next rack, and gives the end.
  int add_servers(int first) {
    const int hall = hall_of(first);
    if (server_racks_.empty() || per_rack() > 0 || server_racks_.back().hall != hall ||
        !limits_.hold(server_racks_.back().rack.load + load_to_keep_together(first))) {
      server_racks_.push_back({.hall = hall});
    }
    const int most = std::min(first + std::max(per_rack(), 1), fabric_.servers.count);
    int end = first;
    for (; end < most && hall_of(end) == hall; ++end) {
      put(server_racks_.back().rack, id_at<DeviceId>(end));
    }
    return end;
  }

  void add_neighbor(const Anchored& anchored) {
    const RackLoad load = loads_[anchored.device];
    if (anchored.is_top_of_rack && !limits_.hold(server_racks_.back().rack.load + load) &&
        per_rack() == 0) {
      server_racks_.push_back({.hall = server_racks_.back().hall});
    }
    ServerRack& last = server_racks_.back();
    if (anchored.is_top_of_rack &&
        (last.rack.devices.empty() || limits_.hold(last.rack.load + load))) {
      put(last.rack, anchored.device);
    } else {
      last.neighbors.push_back(anchored.device);
    }
  }

  std::size_t network_racks_with(const std::vector<DeviceId>& devices) const {
    std::size_t count = network_racks_.size();
    RackLoad last = count == 0 ? RackLoad{} : network_racks_.back().load;
    for (const DeviceId device : devices) {
      last = last + loads_[device];
      if (count == 0 || !limits_.hold(last)) {
        ++count;
        last = loads_[device];
      }
    }
    return count;
  }

  void add_to_row(ServerRack& rack) {
    const std::size_t length = row_.racks.size() + 1 + network_racks_with(rack.neighbors);
    if (rack.hall != row_.hall || length > static_cast<std::size_t>(spec_.site.racks_per_row)) {
      close_row();
    }
    row_.hall = rack.hall;
    row_.racks.push_back(std::move(rack.rack));
    for (const DeviceId device : rack.neighbors) {
      if (network_racks_.empty() || !limits_.hold(network_racks_.back().load + loads_[device])) {
        network_racks_.emplace_back();
      }
      put(network_racks_.back(), device);
    }
  }

  // The switches of a large tier may run on into further rows.
  void close_row() {
    auto& racks = row_.racks;
    const bool at_end = spec_.site.switch_placement == SwitchPlacement::end_of_row;
    racks.insert(at_end ? racks.end() : racks.begin() + (std::ssize(racks) + 1) / 2,
                 std::move_iterator(network_racks_.begin()),
                 std::move_iterator(network_racks_.end()));
    for (std::size_t i = 0; i < racks.size(); ++i) {
      if (i % spec_.site.racks_per_row == 0) {
        rows_.push_back({row_.hall});
      }
      rows_.back().racks.push_back(std::move(racks[i]));
    }
    racks.clear();
    network_racks_.clear();
  }

  const Spec& spec_;
  const Fabric& fabric_;
  const IdVector<DeviceId, RackLoad>& loads_;
  const RackLimits limits_;
  const std::vector<Anchored> anchors_;
  std::vector<ServerRack> server_racks_;
  /// These two make the row that is being filled.
  FilledRow row_;
  std::vector<FilledRack> network_racks_;
  std::vector<FilledRow> rows_;
};

}  // namespace

std::vector<FilledRow> fill_racks(const Spec& spec, const Fabric& fabric,
                                  const IdVector<DeviceId, RackLoad>& loads) {
  return RackFiller(spec, fabric, loads).fill();
}

}  // namespace railfab
