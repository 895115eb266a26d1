#pragma once
#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace railfab {

struct Bytes {
  std::int64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};

struct BitRate {
  std::int64_t bits_per_second = 0;

  auto operator<=>(const BitRate&) const = default;
  constexpr double bytes_per_second() const { return static_cast<double>(bits_per_second) / 8; }
  constexpr double gbps() const { return static_cast<double>(bits_per_second) / 1e9; }
  constexpr double tbps() const { return static_cast<double>(bits_per_second) / 1e12; }
  constexpr BitRate operator*(std::int64_t factor) const { return {bits_per_second * factor}; }
  constexpr BitRate operator/(std::int64_t parts) const { return {bits_per_second / parts}; }
  constexpr double operator/(BitRate other) const { return gbps() / other.gbps(); }
  constexpr BitRate& operator+=(BitRate other) {
    bits_per_second += other.bits_per_second;
    return *this;
  }
};

constexpr BitRate gbps(std::int64_t count) { return {count * 1'000'000'000}; }

/// Exact time, for delays of the hardware.
using Duration = std::chrono::duration<std::int64_t, std::pico>;
/// Continuous time, for the flow model.
using Seconds = std::chrono::duration<double>;
using Microseconds = std::chrono::duration<double, std::micro>;

struct Metres {
  double count = 0;
  auto operator<=>(const Metres&) const = default;
};

/// At two thirds of the speed of light, as in SONiC's headroom formula.
constexpr Duration propagation_delay(Metres length) {
  constexpr double kMetresPerSecond = 1.98e8;
  return std::chrono::round<Duration>(Seconds{length.count / kMetresPerSecond});
}

/// Bandwidth down to bandwidth up, in lowest terms.
struct Ratio {
  std::int64_t down = 1;
  std::int64_t up = 1;
  bool operator==(const Ratio&) const = default;
};

Ratio lowest_terms(std::int64_t down, std::int64_t up);

template <class Integer>
constexpr Integer divide_up(Integer total, Integer each) {
  return (total + each - 1) / each;
}

std::string to_text(BitRate rate);  // 400G
std::string to_text(Bytes size);    // 8 GiB
std::string to_text(Ratio ratio);   // 3:1

}  // namespace railfab
