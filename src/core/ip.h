#pragma once
#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace railfab {

enum class Ipv4 : std::uint32_t {};

struct Ipv4Prefix {
  Ipv4 address{};
  int length = 32;

  auto operator<=>(const Ipv4Prefix&) const = default;
};

/// In groups of 16 bits, the highest first.
struct Ipv6 {
  std::array<std::uint16_t, 8> groups{};

  auto operator<=>(const Ipv6&) const = default;
};

struct Ipv6Prefix {
  Ipv6 address;
  int length = 128;

  auto operator<=>(const Ipv6Prefix&) const = default;
};

/// The addresses of an interface, or the prefixes of a route, in the families that are in use.
struct DualPrefix {
  std::optional<Ipv4Prefix> ipv4;
  std::optional<Ipv6Prefix> ipv6;
};

/// Of `10.0.0.0/8` or `fd00::/8`. Bits beyond the length are kept.
std::optional<Ipv4Prefix> parse_ipv4_prefix(std::string_view text);
std::optional<Ipv6Prefix> parse_ipv6_prefix(std::string_view text);

/// With the bits beyond its length cleared.
Ipv4Prefix masked(Ipv4Prefix prefix);
Ipv6Prefix masked(Ipv6Prefix prefix);

template <class Prefix>
bool overlap(const Prefix& a, const Prefix& b) {
  const int length = a.length < b.length ? a.length : b.length;
  return masked(Prefix{a.address, length}) == masked(Prefix{b.address, length});
}

/// Whether it is in the subnet, and neither its first nor its last address.
inline bool is_host_address(Ipv4 address, Ipv4Prefix subnet) {
  const auto number = static_cast<std::uint32_t>(address);
  return address != subnet.address && overlap(Ipv4Prefix{address}, subnet) &&
         overlap(Ipv4Prefix{Ipv4{number + 1}}, subnet);
}

/// With these bits set too, in its upper and its lower half.
Ipv6 with_bits(Ipv6 address, std::uint64_t upper, std::uint64_t lower);

std::string to_text(Ipv4 address);
std::string to_text(Ipv4Prefix prefix);
/// In the form of RFC 5952.
void append_text(std::string& text, const Ipv6& address);
std::string to_text(const Ipv6& address);
std::string to_text(const Ipv6Prefix& prefix);

}  // namespace railfab
