#include "model/spec/settings_keys.h"

#include <cmath>

#include "core/quantity.h"

namespace railfab {
namespace {

constexpr auto kPeerings = std::to_array<Named<bool>>({{"unnumbered", false}, {"numbered", true}});

// IPv6's least MTU (RFC 8200), and the largest frame that switch chips commonly take.
constexpr int kLeastMtu = 1280;
constexpr int kLargestMtu = 9216;

KeyReader into_bfd(BfdSpec& bfd, const NetworkOs& os) {
  const auto read_interval = [&bfd, &os](const Field& interval) {
    constexpr auto kMilliseconds =
        std::to_array<Named<double>>({{"us", 1e-3}, {"ms", 1}, {"s", 1e3}});
    const double count = parse_with_unit(interval.text(), interval.path, kMilliseconds, "300ms");
    if (os == NetworkOs::cumulus &&
        (count < static_cast<double>(kLeastNvueBfdInterval.count()) || count > 60'000)) {
      interval.refuse("is not an interval that Cumulus Linux takes", "use 50ms to 60s");
    }
    if (count < 10 || count > 60'000) {
      interval.refuse("is not an interval that FRR takes", "use 10ms to 60s");
    }
    bfd.interval = std::chrono::milliseconds{std::lround(count)};
  };
  return switch_or_map_of(
      {{"interval", "300ms", "between packets", read_interval},
       {"multiplier", "3", "misses that end a session", into(bfd.multiplier, 2, 255)}},
      bfd.is_on);
}

}  // namespace

Keys settings_keys(NetworkSettings& settings) {
  constexpr auto kOmitted = Key::Starter::omitted;
  return {
      {"os", "linux", "or sonic or cumulus; it decides the ports' names",
       into(settings.os, kNetworkSystems)},
      {"frr_version", "8.4", "or 10.3", into(settings.frr_version, kFrrVersions), kOmitted},
      {"peering", "unnumbered", "or numbered", into(settings.is_numbered, kPeerings), kOmitted},
      {"ip", "ipv4", "or ipv6, or both", into(settings.families, kIpFamilies), kOmitted},
      {"bfd", "{interval: 300ms, multiplier: 3}", "or off",
       into_bfd(settings.bfd, settings.os.value), kOmitted},
      {"overlay", "none", "or evpn, evpn-bridged or srv6: a VRF for each tenant",
       into(settings.overlay, kOverlays), kOmitted},
      {"transport", "roce", "or roce-sr, ooo, uet or ib", into(settings.transport, kTransports),
       kOmitted},
      {"mtu", "9000", "of a host", into(settings.mtu, kLeastMtu, kLargestMtu), kOmitted},
      {"switch_mtu", "9216", "between switches", into(settings.switch_mtu, kLeastMtu, kLargestMtu),
       kOmitted},
  };
}

}  // namespace railfab
