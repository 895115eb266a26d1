#include "core/instant.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <ctime>

#include "core/plain_text.h"
#include "core/quantity.h"
#include "core/text.h"

namespace railfab {
namespace {

// From 2001 on. A smaller number is more likely a year, or a date without its dashes.
std::optional<Instant> unix_time_in(std::string_view text) {
  constexpr double kLeast = 1e9;
  constexpr double kMost = 1e10;
  double number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end()) {
    return std::nullopt;
  }
  const double seconds = number < kMost ? number : number / 1000;
  return seconds >= kLeast && seconds < kMost ? std::optional(Instant{Seconds{seconds}})
                                              : std::nullopt;
}

/// Reads the longest form that fits, and gives what is left.
std::optional<std::string> read_calendar(const std::string& text, std::tm& fields) {
  for (const char* form : {"%FT%T", "%F %T", "%F-%T", "%FT%R", "%F %R", "%F-%R", "%F"}) {
    fields = {};
    if (const char* rest = strptime(text.c_str(), form, &fields)) {
      return rest;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Instant> instant_in(std::string_view text) {
  std::string plain(trim(plain_dashes(plain_characters(std::string(text)))));
  std::ranges::transform(plain, plain.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  std::tm fields{};
  auto rest = read_calendar(plain, fields);
  if (!rest) {
    return unix_time_in(plain);
  }
  const auto date = std::chrono::year{fields.tm_year + 1900} / (fields.tm_mon + 1) / fields.tm_mday;
  if (!date.ok() || date.year() < std::chrono::year{2001} ||
      date.year() > std::chrono::year{2285}) {
    return std::nullopt;
  }
  if (rest->starts_with('.') || rest->starts_with(',')) {
    rest->erase(0, rest->find_first_not_of("0123456789", 1));
  }
  const std::string zone =
      replace_all(replace_all(std::string(trim(*rest)), "UTC", "Z"), "GMT", "Z");
  if (zone.empty()) {
    fields.tm_isdst = -1;
    return Instant{std::chrono::seconds{std::mktime(&fields)}};
  }
  std::tm offset{};
  if (strptime(zone.c_str(), "%z", &offset) != zone.c_str() + zone.size()) {
    return std::nullopt;
  }
  return Instant{std::chrono::seconds{timegm(&fields) - offset.tm_gmtoff}};
}

Instant parse_instant(const Text& text, std::string_view what, Instant now) {
  constexpr auto kUnits = std::to_array<Named<double>>(
      {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}});
  const std::string lower = replace_all(plain_dashes(to_lower(trim(text.value))), " ", "");
  if (lower == "now") {
    return now;
  }
  if (lower.starts_with("now-")) {
    const Seconds ago{parse_with_unit({lower.substr(4), text.where}, what, kUnits, "now-2d")};
    if (ago <= now.time_since_epoch()) {
      return now - ago;
    }
  }
  if (const auto instant = instant_in(text.value)) {
    return *instant;
  }
  throw InputError({.where = text.where,
                    .cause = fmt::format("{} is {}, which is no time", what, in_quotes(text.value)),
                    .fix = "write it as 2026-03-03T14:00:00Z, as 2026-03-03 14:00 in local time, "
                           "in Unix time, or as now-2d"});
}

std::string to_text(Instant instant) {
  return fmt::format("{:%FT%T}Z",
                     fmt::gmtime(std::time_t{std::llround(instant.time_since_epoch().count())}));
}

}  // namespace railfab
