#pragma once
#include <optional>

#include "core/error.h"
#include "core/ip.h"
#include "core/text.h"

namespace railfab {

struct AsnRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// The pools that every address comes from. No default is routed on the Internet (RFC 1918, 6598
/// and 4193).
struct AddressingSpec {
  Located<Ipv4Prefix> hosts{{Ipv4{10U << 24}, 8}};
  Located<Ipv4Prefix> loopbacks{{Ipv4{172U << 24 | 16U << 16}, 12}};
  Located<Ipv4Prefix> links{{Ipv4{100U << 24 | 64U << 16}, 10}};
  Located<Ipv6Prefix> hosts_ipv6{{{{0xfd00, 1}}, 32}};
  Located<Ipv6Prefix> loopbacks_ipv6{{{{0xfd00, 2}}, 64}};
  Located<Ipv6Prefix> links_ipv6{{{{0xfd00, 3}}, 64}};
  /// When absent, private 4-byte ASNs whose digits spell the network, tier and block.
  std::optional<Located<AsnRange>> asns;
};

/// The boxes that stand in the spec's places, and the subnet of their management ports.
struct InventorySpec {
  /// A table of device, serial number and MAC address. Its path is empty if the spec names none.
  File list;
  Located<Ipv4Prefix> subnet{{Ipv4{192U << 24 | 168U << 16}, 16}};
  Ipv4 gateway{};
  /// Where switches find the output folder. It has no slash at its end.
  std::string url;
  /// For an old spec, whose list may have grown since.
  bool skips_unknown_devices = false;

  bool is_given() const { return !list.path.empty(); }
};

}  // namespace railfab
