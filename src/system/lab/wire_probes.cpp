#include "system/lab/wire_probes.h"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>
#include <thread>

#include "core/checksum.h"

namespace railfab {
namespace {

constexpr int kWireProbeHops = 64;

std::string ip_packet(const std::string& addresses, int dscp, int protocol,
                      const std::string& content) {
  const int tos = tos_byte(dscp);
  if (addresses.size() == 32) {
    return big_endian(6 << 28 | tos << 20, 4) + big_endian(content.size(), 2) +
           big_endian(protocol, 1) + big_endian(kWireProbeHops, 1) + addresses + content;
  }
  const std::string start = big_endian(0x45 << 8 | tos, 2) + big_endian(20 + content.size(), 2) +
                            big_endian(0, 4) + big_endian(kWireProbeHops << 8 | protocol, 2);
  return start + big_endian(internet_checksum(start + addresses), 2) + addresses + content;
}

/// Reduced (RFC 8754, section 4.1.1): the first container is only in the destination.
std::string segment_routing_header(std::span<const Ipv6> sids) {
  constexpr int kRoutingType = 4;
  const std::size_t listed = sids.size() - 1;
  std::string header = big_endian(IPPROTO_IPIP, 1) + big_endian(2 * listed, 1) +
                       big_endian(kRoutingType, 1) + big_endian(listed, 1) +
                       big_endian(listed - 1, 1) + big_endian(0, 3);
  for (std::size_t i = listed; i > 0; --i) {
    header += address_bytes(sids[i]);
  }
  return header;
}

class WireProber {
 public:
  explicit WireProber(const Lab& lab) : lab_(lab), fabric_(lab.model.fabric) {
    for (const DeviceId device : lab.model.slice.devices()) {
      listen(device, "");
    }
    for (const DeviceId device : lab.model.slice.switches) {
      for (const TenantVrf& vrf : vrfs_of(fabric_, device)) {
        listen(device, vrf.name);
      }
    }
  }

  void send(const WireProbe& probe, std::uint32_t number) {
    const std::string packet = wire_probe_packet(probe, number);
    sockaddr_ll to{.sll_family = AF_PACKET,
                   .sll_protocol = htons(packet.front() >> 4 == 6 ? ETH_P_IPV6 : ETH_P_IP),
                   .sll_ifindex = ask(upward(probe.from), SIOCGIFINDEX).ifr_ifindex,
                   .sll_halen = ETH_ALEN};
    std::memcpy(to.sll_addr, ask(probe.first_hop, SIOCGIFHWADDR).ifr_hwaddr.sa_data, ETH_ALEN);
    // A probe that cannot be sent is lost like any other.
    sendto(sender(fabric_.links[probe.from].a.device), packet.data(), packet.size(), 0,
           reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }

  void receive(std::vector<std::set<DeviceId>>& receivers) const {
    for (const auto& [device, socket] : listeners_) {
      std::string payload(sizeof(std::uint32_t), '\0');
      while (recv(socket.number(), payload.data(), payload.size(), 0) >= 0) {
        if (const auto number = big_endian_at(payload, 0, 4); number < receivers.size()) {
          receivers[number].insert(device);
        }
      }
    }
  }

 private:
  void listen(DeviceId device, const std::string& vrf) {
    Descriptor socket = open_socket_in(lab_, device, AF_INET6, SOCK_DGRAM);
    const int yes = 1;
    const int no = 0;
    setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    setsockopt(socket.number(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
    // Where a VRF is missing, the socket hears the default one.
    setsockopt(socket.number(), SOL_SOCKET, SO_BINDTODEVICE, vrf.c_str(),
               static_cast<socklen_t>(vrf.size()));
    const sockaddr_in6 any{.sin6_family = AF_INET6, .sin6_port = htons(kWireProbePort)};
    require_call(bind(socket.number(), reinterpret_cast<const sockaddr*>(&any), sizeof any) == 0,
                 "listen in " + lab_.model.name(device));
    listeners_.emplace_back(device, std::move(socket));
  }

  int sender(DeviceId device) {
    if (!senders_.contains(device)) {
      senders_.emplace(device, open_socket_in(lab_, device, AF_PACKET, SOCK_DGRAM));
    }
    return senders_.at(device).number();
  }

  ifreq ask(ArcId port, unsigned long question) {
    ifreq request{};
    lab_.model.port(port).copy(request.ifr_name, sizeof request.ifr_name - 1);
    ioctl(sender(fabric_.tail(port).device), question, &request);
    return request;
  }

  const Lab& lab_;
  const Fabric& fabric_;
  std::vector<std::pair<DeviceId, Descriptor>> listeners_;
  std::map<DeviceId, Descriptor> senders_;
};

}  // namespace

std::string wire_probe_packet(const WireProbe& probe, std::uint32_t number) {
  const std::string addresses = probe.source + probe.destination;
  const std::string payload = big_endian(number, 4);
  const std::string length = big_endian(8 + payload.size(), 2);
  const std::string start =
      big_endian(probe.source_port, 2) + big_endian(kWireProbePort, 2) + length;
  const std::uint16_t sum =
      internet_checksum(addresses + big_endian(IPPROTO_UDP, 2) + length + start + payload);
  // In UDP, zero means that there is none.
  const std::string checksum = big_endian(sum == 0 ? 0xffff : sum, 2);
  std::string packet = ip_packet(addresses, probe.dscp, IPPROTO_UDP, start + checksum + payload);
  if (probe.sids.empty()) {
    return packet;
  }
  const std::string outer = address_bytes(probe.outer_source) + address_bytes(probe.sids.front());
  return probe.sids.size() == 1 ? ip_packet(outer, probe.dscp, IPPROTO_IPIP, packet)
                                : ip_packet(outer, probe.dscp, IPPROTO_ROUTING,
                                            segment_routing_header(probe.sids) + packet);
}

std::vector<std::set<DeviceId>> send_wire_probes(const Lab& lab, std::span<const WireProbe> probes,
                                                 LabCapture& capture, Progress& progress) {
  // Together they outlast the three tries, a second apart, to find a neighbour.
  constexpr int kMostRounds = 8;
  constexpr std::chrono::milliseconds kLongerEachRound{100};
  constexpr std::uint32_t kProbesBetweenDrains = 512;
  WireProber prober(lab);
  std::vector<std::set<DeviceId>> receivers(probes.size());
  // One more round follows the one that completes, when no neighbour is unknown any more.
  bool was_complete = false;
  for (int round = 1; round <= kMostRounds; ++round) {
    for (std::uint32_t i = 0; i < probes.size(); ++i) {
      progress.check();
      if (receivers[i].empty()) {
        prober.send(probes[i], i);
      }
      if (i % kProbesBetweenDrains == 0) {
        capture.drain();
      }
    }
    std::this_thread::sleep_for(kLongerEachRound * round);
    prober.receive(receivers);
    capture.drain();
    if (was_complete) {
      break;
    }
    was_complete = true;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      was_complete &= !probes[i].should_arrive || !receivers[i].empty();
    }
  }
  return receivers;
}

}  // namespace railfab
