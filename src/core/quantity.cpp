#include "core/quantity.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/digit_groups.h"
#include "core/plain_text.h"
#include "core/text.h"

namespace railfab {
namespace {

struct Amount {
  double number;
  std::string unit;
};

std::optional<Amount> read_amount(std::string_view text) {
  // Flow files hold millions of plain whole numbers.
  std::uint64_t whole = 0;
  const auto digits = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (digits.ec == std::errc{} && digits.ptr == text.data() + text.size()) {
    return Amount{static_cast<double>(whole)};
  }
  const std::string plain =
      without_grouping(trim(plain_quotes(plain_characters(std::string(text)))));
  const char* start = plain.data() + (plain.starts_with('+') ? 1 : 0);
  const char* end = plain.data() + plain.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(start, end, number);
  if (error != std::errc{} || !std::isfinite(number)) {
    return std::nullopt;
  }
  return Amount{number, replace_all(std::string(rest, end), " ", "")};
}

[[noreturn]] void refuse_value(const Text& text, std::string_view what, std::string_view problem,
                               std::string fix) {
  throw InputError({.where = text.where,
                    .cause = fmt::format("{} is {}, {}", what, in_quotes(text.value), problem),
                    .fix = std::move(fix)});
}

void require_clear_point(const Text& text, std::string_view what) {
  if (mark_is_ambiguous(trim(text.value), '.')) {
    refuse_value(text, what, "whose point may mark decimals or thousands", "write it without one");
  }
}

// With a unit, 2.125us is a decimal. But nobody types the last zero of 1.600G or 10.200W for one.
void require_clear_measure(const Text& text, std::string_view what) {
  const std::string_view value = trim(text.value);
  const std::string_view number = value.substr(0, value.find_first_not_of("0123456789."));
  if (number.ends_with('0') && mark_is_ambiguous(number, '.') &&
      value.find_first_of("eE") != number.size()) {
    refuse_value(text, what, "whose point may mark decimals or thousands",
                 "write it without the point, or without the zeros at its end");
  }
}

// Nominal rates of InfiniBand links of four lanes, and of two, in Gb/s.
constexpr auto kInfinibandRates = std::to_array<Named<int>>(
    {{"edr", 100}, {"hdr", 200}, {"ndr", 400}, {"xdr", 800}, {"hdr100", 100}, {"ndr200", 200}});

std::optional<double> bits_per_second(std::string_view unit) {
  if (unit.empty()) {
    return 1e9;
  }
  const std::string lower = to_lower(unit);
  const auto prefix = std::string_view("mgt").find(lower[0]);
  if (prefix == std::string_view::npos) {
    return std::nullopt;
  }
  const double scale = std::array{1e6, 1e9, 1e12}[prefix];
  const std::string per = replace_all(lower.substr(1), "/sec", "/s");
  if ((unit.substr(1).starts_with('B') && (per == "b/s" || unit.substr(1) == "Bps")) ||
      per == "byte/s" || per == "bytes/s") {
    return 8 * scale;
  }
  for (const auto* bits :
       {"", "b", "e", "be", "bs", "bps", "b/s", "bit", "bits", "bit/s", "bits/s", "ig"}) {
    if (per == bits) {
      return scale;
    }
  }
  return std::nullopt;
}

}  // namespace

double parse_number(const Text& text, std::string_view what, Bounds<double> bounds) {
  const auto amount = read_amount(text.value);
  const auto fix = [&] {
    return fmt::format("write a number from {:g} to {:g}, with a point for decimals", bounds.least,
                       bounds.most);
  };
  if (!amount || !amount->unit.empty()) {
    refuse_value(text, what, "which is not a number", fix());
  }
  if (amount->number < bounds.least || amount->number > bounds.most) {
    refuse_value(text, what, "which is out of range", fix());
  }
  return amount->number;
}

std::int64_t parse_integer(const Text& text, std::string_view what, Bounds<std::int64_t> bounds) {
  const auto amount = read_amount(text.value);
  const auto fix = [&] {
    return fmt::format("write a whole number from {} to {}", bounds.least, bounds.most);
  };
  if (!amount || !amount->unit.empty() || amount->number != std::floor(amount->number)) {
    refuse_value(text, what, "which is not a whole number", fix());
  }
  require_clear_point(text, what);
  if (amount->number < static_cast<double>(bounds.least) ||
      amount->number > static_cast<double>(bounds.most)) {
    refuse_value(text, what, "which is out of range", fix());
  }
  return static_cast<std::int64_t>(amount->number);
}

double parse_with_unit(const Text& text, std::string_view what,
                       std::span<const Named<double>> units, std::string_view example) {
  if (const auto amount = read_amount(text.value); amount && amount->number >= 0) {
    const auto unit = std::ranges::find(units, to_lower(amount->unit), &Named<double>::name);
    if (unit != units.end()) {
      require_clear_measure(text, what);
      return amount->number * unit->value;
    }
  }
  refuse_value(
      text, what, "which is not an amount with a known unit",
      fmt::format("write it like {}{}", example,
                  text.value.find(',') == std::string::npos ? "" : ", with a point for decimals"));
}

BitRate parse_bit_rate(const Text& text, std::string_view what) {
  const auto* named = std::ranges::find(kInfinibandRates, canonical(text.value), &Named<int>::name);
  if (named != kInfinibandRates.end()) {
    return gbps(named->value);
  }
  const auto amount = read_amount(text.value);
  const auto scale = amount ? bits_per_second(amount->unit) : std::nullopt;
  if (!scale) {
    refuse_value(text, what, "which is not a speed",
                 "write bits like 400G or 400 Gbps, or bytes like 450 GB/s");
  }
  require_clear_measure(text, what);
  const double rate = amount->number * *scale;
  if (rate < 1e8 || rate > 1e14) {
    refuse_value(text, what, "which is out of range",
                 "write a speed from 100M to 100T; a bare number is in Gb/s");
  }
  return {std::llround(rate / 1e6) * 1'000'000};
}

Bytes parse_size(const Text& text, std::string_view what) {
  constexpr double kK = 1024;
  constexpr double kM = kK * kK;
  constexpr double kG = kM * kK;
  constexpr double kT = kG * kK;
  constexpr auto kUnits = std::to_array<Named<double>>({
      {"", 1},     {"b", 1},    {"byte", 1}, {"bytes", 1}, {"k", kK},   {"kb", kK},  {"ki", kK},
      {"kib", kK}, {"m", kM},   {"mb", kM},  {"mi", kM},   {"mib", kM}, {"g", kG},   {"gb", kG},
      {"gi", kG},  {"gib", kG}, {"t", kT},   {"tb", kT},   {"ti", kT},  {"tib", kT},
  });
  const double count = parse_with_unit(text, what, kUnits, "4096, 64M or 8G");
  if (count < 1 || count > kK * kT) {
    refuse_value(text, what, "which is out of range", "write a size from 1 byte to 1024T");
  }
  require_clear_point(text, what);
  if (count != std::floor(count) && read_amount(text.value)->unit.empty()) {
    refuse_value(text, what, "which is not a whole number of bytes", "write it without a point");
  }
  return {std::llround(count)};
}

Ratio parse_ratio(const Text& text, std::string_view what) {
  constexpr double kScale = 1e4;
  const auto parts = split(replace_all(text.value, "to", ":"), ':');
  std::array<std::int64_t, 2> terms{0, std::llround(kScale)};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto amount = read_amount(parts[i]);
    if (i >= terms.size() || !amount || !amount->unit.empty() || amount->number < 1 / kScale ||
        amount->number > 1e5) {
      refuse_value(text, what, "which is not a ratio", R"(write down:up, like "1:1" or "3:1")");
    }
    terms[i] = std::llround(amount->number * kScale);
  }
  const Ratio ratio = lowest_terms(terms[0], terms[1]);
  if (parts.size() == 1 && ratio.down > 60 * ratio.up) {
    const auto bare = ratio.down / ratio.up;
    refuse_value(text, what, "which is how YAML 1.1 tools rewrite an unquoted ratio, in base 60",
                 fmt::format(R"(write it in quotes: "{}:{}", or "{}:1" if you mean that)",
                             bare / 60, std::max<std::int64_t>(bare % 60, 1), bare));
  }
  return ratio;
}

}  // namespace railfab
