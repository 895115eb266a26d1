#include "analysis/study/expansion_wiring.h"

#include <map>

#include "model/fabric/naming.h"

namespace railfab {
namespace {

class WiringMerger {
 public:
  WiringMerger(const Fabric& before, const Fabric& after, const DeviceMatch& match)
      : before_(before), after_(after), match_(match) {
    for (const Device& device : after.devices) {
      wiring_.boxes.add({device.name, device.tier, device.role});
    }
    for (const DeviceId id : before.devices.ids()) {
      box_of_old_.add(match.new_of_old[id] == kNoId<DeviceId>
                          ? wiring_.boxes.add({before.devices[id].name, before.devices[id].tier,
                                               before.devices[id].role})
                          : id_at<BoxId>(index_of(match.new_of_old[id])));
    }
  }

  Wiring merge(NetworkId was, NetworkId is) {
    if (was != kNoId<NetworkId>) {
      for (const LinkId link : before_.networks[was].links) {
        add_old(link);
      }
    }
    if (is != kNoId<NetworkId>) {
      for (const LinkId link : after_.networks[is].links) {
        add_new(link);
      }
    }
    if (was != kNoId<NetworkId> && is != kNoId<NetworkId>) {
      find_running_nics(was, is);
    }
    return std::move(wiring_);
  }

 private:
  /// A physical port, which all legs of a breakout share.
  using Socket = std::pair<BoxId, std::string>;

  struct Plug {
    WireId wire;
    int end;
    int legs;
  };

  BoxId box_of(const Fabric& fabric, DeviceId device) const {
    return &fabric == &after_ ? id_at<BoxId>(index_of(device)) : box_of_old_[device];
  }

  Wire wire_for(const Fabric& fabric, LinkId link) const {
    const auto end = [&](ArcId arc) {
      const DeviceId device = fabric.tail(arc).device;
      return WireEnd{box_of(fabric, device),
                     wiring_.boxes[box_of(fabric, fabric.chassis(device))].name + ':' +
                         port_name(fabric, arc)};
    };
    return {.ends = {end(upward(link)), end(downward(link))},
            .speed = fabric.links[link].speed,
            .is_internal = fabric.is_internal(link)};
  }

  // A link list need not say which ports share a socket, so that goes by their names too.
  static Socket socket_of(const WireEnd& end, const Endpoint& port) {
    const std::string leg = std::to_string(port.leg);
    const bool is_leg =
        port.legs > 1 && (end.label.ends_with('s' + leg) || end.label.ends_with('p' + leg));
    return {end.box, end.label.substr(0, end.label.size() - (is_leg ? leg.size() + 1 : 0))};
  }

  void add_old(LinkId link) {
    const WireId id = wiring_.wires.add(wire_for(before_, link));
    wiring_.wires[id].is_old = true;
    const std::array ports{before_.links[link].a, before_.links[link].b};
    for (const int end : {0, 1}) {
      plugs_[socket_of(wiring_.wires[id].ends[end], ports[end])].push_back(
          {id, end, ports[end].legs});
    }
  }

  static bool is_same_port(const WireEnd& a, const WireEnd& b) {
    return a.box == b.box && a.label == b.label;
  }

  void add_new(LinkId link) {
    Wire wire = wire_for(after_, link);
    wire.is_new = true;
    const std::array ports{after_.links[link].a, after_.links[link].b};
    for (const int end : {0, 1}) {
      const auto socket = plugs_.find(socket_of(wire.ends[end], ports[end]));
      if (socket == plugs_.end()) {
        continue;
      }
      for (const Plug& plug : socket->second) {
        Wire& old = wiring_.wires[plug.wire];
        const bool same_port = is_same_port(old.ends[plug.end], wire.ends[end]);
        if (same_port && old.speed == wire.speed &&
            is_same_port(old.ends[1 - plug.end], wire.ends[1 - end])) {
          old.is_new = true;
          wire_of_new_.push_back(plug.wire);
          return;
        }
        if (same_port) {
          old.successors[plug.end] = wiring_.wires.next_id();
        }
        if (same_port || (plug.legs != ports[end].legs && old.speed != wire.speed)) {
          wire.blockers.push_back(plug.wire);
        }
      }
    }
    wire_of_new_.push_back(wiring_.wires.add(std::move(wire)));
  }

  void find_running_nics(NetworkId was, NetworkId is) {
    const Network& old_network = before_.networks[was];
    const Network& new_network = after_.networks[is];
    wiring_.routes_up_down =
        old_network.routing == RoutingRule::up_down && new_network.routing == RoutingRule::up_down;
    const bool rails_apart = old_network.cross_rail == CrossRail::impossible ||
                             new_network.cross_rail == CrossRail::impossible;
    for (const NicId id : new_network.nics) {
      const Nic& nic = after_.nics[id];
      const DeviceId old_host = match_.old_of_new[nic.host];
      const auto old_nics =
          old_host == kNoId<DeviceId> ? IdRange<NicId>{} : before_.nics_of(old_host, was);
      if (nic.rail >= std::ssize(old_nics)) {
        continue;
      }
      RunningNic running{box_of(after_, nic.host), rails_apart ? nic.rail : 0};
      for (const LinkId link : before_.nics[old_nics[nic.rail]].links) {
        running.wires.push_back(id_at<WireId>(index_of(link) - index_of(old_network.links.first)));
      }
      for (const LinkId link : nic.links) {
        const WireId wire = wire_of_new_[index_of(link) - index_of(new_network.links.first)];
        if (!wiring_.wires[wire].is_old) {
          running.wires.push_back(wire);
        }
      }
      for (const WireId wire : running.wires) {
        wiring_.wires[wire].nic = wiring_.nics.next_id();
      }
      if (wiring_.hosts.empty() || wiring_.hosts.back() != running.host) {
        wiring_.hosts.push_back(running.host);
      }
      wiring_.nics.add(std::move(running));
    }
  }

  const Fabric& before_;
  const Fabric& after_;
  const DeviceMatch& match_;
  IdVector<DeviceId, BoxId> box_of_old_;
  /// In the order of the new network's links.
  std::vector<WireId> wire_of_new_;
  std::map<Socket, std::vector<Plug>> plugs_;
  Wiring wiring_;
};

}  // namespace

Wiring merge_wiring(const Fabric& before, const Fabric& after, const DeviceMatch& match,
                    std::string_view network) {
  return WiringMerger(before, after, match)
      .merge(network_named(before, network), network_named(after, network));
}

LiveWires wires_where(const Wiring& wiring, bool Wire::* property) {
  LiveWires live;
  for (const Wire& wire : wiring.wires) {
    live.add(wire.*property);
  }
  return live;
}

IdVector<BoxId, BitRate> outward_bandwidth(const Wiring& wiring, const LiveWires& live) {
  IdVector<BoxId, BitRate> total(wiring.boxes.size());
  for (const WireId id : wiring.wires.ids()) {
    const Wire& wire = wiring.wires[id];
    for (const int end : {0, 1}) {
      if (live[id] && leads_outward(wiring, wire, end)) {
        total[wire.ends[end].box] += wire.speed;
      }
    }
  }
  return total;
}

IdVector<BoxId, BitRate> due_bandwidth(const Wiring& wiring) {
  auto due = outward_bandwidth(wiring, wires_where(wiring, &Wire::is_old));
  const auto after = outward_bandwidth(wiring, wires_where(wiring, &Wire::is_new));
  for (const BoxId box : due.ids()) {
    due[box] = std::min(due[box], after[box]);
  }
  return due;
}

}  // namespace railfab
