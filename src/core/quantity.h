// Numbers and units as people write them. `what` names the key or flag in the error.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "core/error.h"
#include "core/spelling.h"
#include "core/units.h"

namespace railfab {

template <class T>
struct Bounds {
  T least;
  T most;
};

/// `4096`, `4,096`, `4_096`, `4096.0`, `4.096e3`.
std::int64_t parse_integer(const Text& text, std::string_view what, Bounds<std::int64_t> bounds);
double parse_number(const Text& text, std::string_view what, Bounds<double> bounds);

/// A number and one of `units` (lower case, without spaces), times that unit's value.
double parse_with_unit(const Text& text, std::string_view what,
                       std::span<const Named<double>> units, std::string_view example);

/// `400G`, `400 Gbps`, `400GbE`, `1.6T`, `NDR`, `450 GB/s`. A bare number is in Gb/s.
BitRate parse_bit_rate(const Text& text, std::string_view what);

/// Binary, as in nccl-tests: `8G`, `8GB` and `8GiB` are all 2^33 bytes.
Bytes parse_size(const Text& text, std::string_view what);

/// `3:1`, `1.5:1`, `3`.
Ratio parse_ratio(const Text& text, std::string_view what);

}  // namespace railfab
