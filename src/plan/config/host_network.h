// What a host's own system needs to know of each of its links, in no tool's syntax.
#pragma once
#include "plan/config/plane_ranges.h"

namespace railfab {

/// The name of the interface at an arc's tail: on a server from `hosts.interfaces`, or else
/// the port's own name. All of a device's files use it. It is one word in any script.
std::string linux_interface_name(const Spec& spec, const Fabric& fabric, ArcId arc);
/// From `hosts.rdma_devices`, or empty. The ports of a NIC may share one.
std::string host_rdma_device(const Spec& spec, const Fabric& fabric, ArcId arc);

struct HostRoute {
  std::string to;
  /// In the main table, where the metric tells it from the other links'; else in the link's own.
  bool is_main = false;
};

/// One of a link's addresses, and the routes that go with it.
struct HostAddress {
  bool is_ipv6 = false;
  std::string address;
  int length = 0;
  /// Empty where the other hosts are on the link itself.
  std::string gateway;
  std::vector<HostRoute> routes;
};

struct HostPort {
  ArcId arc{};
  NetworkId network{};
  std::string name;
  int mtu = 0;
  /// The number of its routing table, which is also its rule's priority and its routes' metric.
  int table = 0;
  std::vector<HostAddress> addresses;
};

/// Its Ethernet links. Only their routes need `planes`.
std::vector<HostPort> host_ports(const Plans& plans, DeviceId host, const PlaneRanges& planes = {});

/// Throws InputError unless the `hosts` section has one name for each port, and no two the same.
void require_fitting_host_names(const Spec& spec, const Fabric& fabric);

}  // namespace railfab
