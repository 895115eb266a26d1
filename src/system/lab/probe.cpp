#include "system/lab/probe.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/socket.h>

#include <cstring>
#include <ranges>
#include <thread>

#include "system/lab/capture.h"
#include "system/os/os_error.h"

namespace railfab {
namespace {

constexpr std::size_t kLargestProbe = 65536;

void set_probe_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.number(), level, name, &value, sizeof value);
}

sockaddr_storage socket_address(const DualPrefix& own, bool is_ipv6) {
  sockaddr_storage address{};
  if (is_ipv6 && own.ipv6) {
    address.ss_family = AF_INET6;
    inet_pton(AF_INET6, to_text(own.ipv6->address).c_str(),
              &reinterpret_cast<sockaddr_in6&>(address).sin6_addr);
  } else if (own.ipv4) {
    address.ss_family = AF_INET;
    reinterpret_cast<sockaddr_in&>(address).sin_addr.s_addr = htonl(index_of(own.ipv4->address));
  }
  return address;
}

/// Calls `take(stamp, from)` for each probe that waits.
template <class Take>
void read_probes(const Descriptor& socket, Take take) {
  thread_local std::vector<char> packet(kLargestProbe);
  for (;;) {
    sockaddr_storage from{};
    socklen_t length = sizeof from;
    const ssize_t size = recvfrom(socket.number(), packet.data(), packet.size(), 0,
                                  reinterpret_cast<sockaddr*>(&from), &length);
    if (size < 0) {
      return;
    }
    ProbeStamp stamp{.magic = 0};
    if (static_cast<std::size_t>(size) >= sizeof stamp) {
      std::memcpy(&stamp, packet.data() + size - sizeof stamp, sizeof stamp);
    }
    if (stamp.magic == ProbeStamp::kMagic) {
      take(stamp, from);
    }
  }
}

}  // namespace

std::vector<ProbeHost> probe_hosts(const LabModel& model, NetworkId network, bool is_ipv6) {
  const Fabric& fabric = model.fabric;
  const NetworkSettings& settings = fabric.networks[network].settings;
  std::vector<ProbeHost> hosts;
  for (const LinkId link : model.slice.links) {
    if (fabric.network_of(link) == network && fabric.is_host(fabric.links[link].a.device) &&
        (is_ipv6 ? settings.has_ipv6() : settings.has_ipv4())) {
      hosts.push_back({link, is_ipv6});
    }
  }
  return hosts;
}

std::optional<ProbeHost> far_host(const Fabric& fabric, PlannedHops& hops, const ProbeHost& from,
                                  std::span<const ProbeHost> hosts) {
  const Link& own = fabric.links[from.link];
  for (const ProbeHost& host : std::views::reverse(hosts)) {
    const Link& other = fabric.links[host.link];
    if (other.a.device != own.a.device && other.b.device != own.b.device &&
        hops.connects(from.link, host.link)) {
      return host;
    }
  }
  return std::nullopt;
}

// It stays unconnected: a connected socket's packets carry a hash, which switches would reuse.
ProbeSocket::ProbeSocket(const Lab& lab, const ProbeHost& host)
    : address_(socket_address(lab.model.cluster.addresses.port_addresses(upward(host.link)),
                              host.is_ipv6)) {
  socket_ = open_socket_in(lab, lab.model.fabric.links[host.link].a.device, address_.ss_family,
                           SOCK_DGRAM);
  // Forbids fragments, and ignores a path MTU that an earlier fault left in the cache.
  if (host.is_ipv6) {
    set_probe_option(socket_, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
    set_probe_option(socket_, IPPROTO_IPV6, IPV6_DONTFRAG, 1);
  } else {
    set_probe_option(socket_, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  }
  auto* address = reinterpret_cast<sockaddr*>(&address_);
  socklen_t length = sizeof address_;
  if (bind(socket_.number(), address, length) != 0 ||
      getsockname(socket_.number(), address, &length) != 0) {
    socket_ = Descriptor();
  }
}

void ProbeSocket::send(const ProbeSocket& to, ProbeStamp stamp, int ip_bytes) const {
  constexpr int kUdpHeader = 8;
  const int headers = kUdpHeader + (address_.ss_family == AF_INET6 ? 40 : 20);
  std::string payload(std::max<int>(ip_bytes - headers, sizeof stamp), '\0');
  std::memcpy(payload.data() + payload.size() - sizeof stamp, &stamp, sizeof stamp);
  // A probe that cannot be sent is lost like any other.
  sendto(socket_.number(), payload.data(), payload.size(), 0,
         reinterpret_cast<const sockaddr*>(&to.address_), sizeof to.address_);
}

std::vector<ProbeStamp> ProbeSocket::receive() const {
  std::vector<ProbeStamp> stamps;
  read_probes(socket_, [&](ProbeStamp stamp, const sockaddr_storage&) { stamps.push_back(stamp); });
  return stamps;
}

ProbeTap::ProbeTap(const Lab& lab, DeviceId switch_id)
    : socket_(open_socket_in(lab, switch_id, AF_PACKET, SOCK_DGRAM, htons(ETH_P_ALL))) {
  lab.inside(switch_id, [&] {
    for (const ArcId arc : lab.model.fabric.arcs_from(switch_id)) {
      ports_[static_cast<int>(if_nametoindex(lab.model.port(arc).c_str()))] = arc;
    }
  });
}

std::map<ArcId, std::set<std::uint32_t>> ProbeTap::take() const {
  std::map<ArcId, std::set<std::uint32_t>> flows;
  read_probes(socket_, [&](ProbeStamp stamp, const sockaddr_storage& from) {
    const auto& link = reinterpret_cast<const sockaddr_ll&>(from);
    if (const auto port = ports_.find(link.sll_ifindex);
        port != ports_.end() && stamp.flow != ProbeStamp::kNoFlow) {
      flows[link.sll_pkttype == PACKET_OUTGOING ? port->second : reversed(port->second)].insert(
          stamp.flow);
    }
  });
  return flows;
}

ProbeBurst::ProbeBurst(const Lab& lab, const ProbeHost& from, const ProbeHost& to,
                       std::uint32_t first_flow, std::size_t flows)
    : receiver(lab, to) {
  // Lets the neighbours be resolved first, since only so many packets may wait for that.
  constexpr int kTries = 50;
  const ProbeSocket first(lab, from);
  for (int i = 0; i < kTries && receiver.receive().empty(); ++i) {
    first.send(receiver, {ProbeStamp::kNoFlow});
    std::this_thread::sleep_for(std::chrono::milliseconds{i * 2});
  }
  for (std::uint32_t i = 0; i < flows; ++i) {
    senders.emplace_back(lab, from).send(receiver, {first_flow + i});
  }
  std::size_t arrived = 0;
  for (int i = 0; i < kTries && arrived < flows; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds{i});
    arrived += std::ranges::count_if(
        receiver.receive(), [](ProbeStamp stamp) { return stamp.flow != ProbeStamp::kNoFlow; });
  }
}

}  // namespace railfab
