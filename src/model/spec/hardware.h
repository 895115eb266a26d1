// What the physical plant needs to know of the hardware.
#pragma once
#include <compare>

namespace railfab {

struct Watts {
  double count = 0;

  auto operator<=>(const Watts&) const = default;
  constexpr double kilowatts() const { return count / 1e3; }
  constexpr Watts operator+(Watts other) const { return {count + other.count}; }
  constexpr Watts operator*(double factor) const { return {count * factor}; }
  constexpr Watts& operator+=(Watts other) { return *this = *this + other; }
};

struct Dollars {
  double count = 0;

  auto operator<=>(const Dollars&) const = default;
  constexpr Dollars operator+(Dollars other) const { return {count + other.count}; }
  constexpr Dollars operator*(double factor) const { return {count * factor}; }
  constexpr Dollars& operator+=(Dollars other) { return *this = *this + other; }
};

enum class PriceBasis { placeholder, user };

}  // namespace railfab
