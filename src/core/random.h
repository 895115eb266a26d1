// Randomness is a pure function of what it decides, so no result depends on the order of draws
// or on the number of threads.
#pragma once
#include <cstdint>
#include <string_view>

namespace railfab {

/// SplitMix64's finaliser: every input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// 64 random bits for a list of keys.
template <class... Keys>
constexpr std::uint64_t draw(Keys... keys) {
  std::uint64_t state = 0;
  ((state = mix(state + 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(keys))), ...);
  return state;
}

constexpr std::uint64_t hash_name(std::string_view name) {
  std::uint64_t state = 0;
  for (const char c : name) {
    state = draw(state, static_cast<unsigned char>(c));
  }
  return state;
}

/// Uniform from 0 to `count` - 1.
constexpr std::uint32_t below(std::uint64_t bits, std::uint64_t count) {
  return static_cast<std::uint32_t>(((bits >> 32) * count) >> 32);
}

/// Uniform in [0, 1).
constexpr double fraction(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

}  // namespace railfab
