#include "core/units.h"

#include <fmt/core.h>

#include <array>
#include <numeric>

namespace railfab {

Ratio lowest_terms(std::int64_t down, std::int64_t up) {
  const auto divisor = std::gcd(down, up);
  return {down / divisor, up / divisor};
}

std::string to_text(BitRate rate) { return fmt::format("{:g}G", rate.gbps()); }

std::string to_text(Bytes size) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(size.count);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) {
    amount /= 1024;
  }
  return fmt::format("{:.4g} {}", amount, kUnits[unit]);
}

std::string to_text(Ratio ratio) { return fmt::format("{}:{}", ratio.down, ratio.up); }

}  // namespace railfab
