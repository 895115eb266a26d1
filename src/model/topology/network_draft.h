#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "model/fabric/fabric.h"

namespace railfab {

constexpr std::int64_t kMostSwitches = 1'000'000;
constexpr std::int64_t kMostLinks = 1 << 25;

/// leaf, spine, core, supercore, and above that a name with the number in it.
std::string tier_role(int tier);

int node_nics(const NetworkSpec& spec);
/// The servers' worth of NICs that a network's nodes take.
int node_slots(const NetworkSpec& spec);

/// One network while its builder adds to it.
class NetworkDraft {
 public:
  NetworkDraft(Fabric& target, const ServerSpec& server_spec, const NetworkSpec& network_spec,
               Warnings& collected);

  /// Refuses a network beyond the limits above; call it before adding anything.
  void expect(std::int64_t switches, std::int64_t links);
  /// Names the switch after its tier's role and its slot.
  DeviceId add_switch(Device device);
  /// The hosts of `spec.nodes`, once the switches are in.
  void add_nodes();
  DeviceId add_node(std::string name, std::string role);
  /// NICs go in order of host, then rail. Each of its ports plugs into one of `switch_ports`.
  void add_nic(DeviceId host, int rail, std::span<const Endpoint> switch_ports);
  void finish() const;

  /// Calls `visit(host, rail, position)` for every NIC to come, in order. The position counts NICs
  /// with servers at `max_count`, so the nodes' come last and stay put.
  template <class Visit>
  void for_each_nic(int servers_present, Visit visit) const {
    const int nics = spec.nics.value;
    for (int position = 0; position < servers_present * nics; ++position) {
      visit(id_at<DeviceId>(position / nics), position % nics, position);
    }
    int position = servers.max_count.value * nics;
    auto node = index_of(fabric.networks[id].nodes.first);
    for (const NodeGroup& group : spec.nodes) {
      for (int i = 0; i < group.count; ++i, ++node) {
        for (int rail = 0; rail < group.nics; ++rail) {
          visit(DeviceId{node}, rail, position++);
        }
      }
    }
  }

  Network& network() const { return fabric.networks[id]; }

  Fabric& fabric;
  const ServerSpec& servers;
  const NetworkSpec& spec;
  Warnings& warnings;
  const NetworkId id;
};

}  // namespace railfab
