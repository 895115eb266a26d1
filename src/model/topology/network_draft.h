#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "model/fabric/fabric.h"

namespace railfab {

constexpr std::int64_t kMostSwitches = 1'000'000;
constexpr std::int64_t kMostLinks = 1 << 25;

/// One network while its builder adds to it.
class NetworkDraft {
 public:
  NetworkDraft(Fabric& target, const ServerSpec& server_spec, const NetworkSpec& network_spec,
               Warnings& collected);

  /// Refuses a network beyond the limits above; call it before adding anything.
  void expect(std::int64_t switches, std::int64_t links);
  /// Names the switch after its tier's role and its slot.
  DeviceId add_switch(Device device);
  /// NICs go in order of host, then rail. Each of its ports plugs into one of `switch_ports`.
  void add_nic(DeviceId host, int rail, std::span<const Endpoint> switch_ports);
  void finish();

  Network& network() { return fabric.networks[id]; }

  Fabric& fabric;
  const ServerSpec& servers;
  const NetworkSpec& spec;
  Warnings& warnings;
  const NetworkId id;
};

}  // namespace railfab
