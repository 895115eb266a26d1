#include "analysis/diagnose/config_diff.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/text_match.h"

namespace railfab {
namespace {

// Seen in FRR 8.4.4 and 10.3. The opposite of each is printed, and so is still compared.
constexpr auto kUnprintedLines = std::to_array<std::string_view>(
    {"ip forwarding", "ipv6 forwarding", "detect-multiplier 3", "receive-interval 300",
     "transmit-interval 300", "maximum-paths 256", "service integrated-vtysh-config",
     "no service integrated-vtysh-config"});
// FRR prints these about itself and its host.
constexpr auto kSelfDescriptions =
    std::to_array<std::string_view>({"frr version ", "hostname ", "domainname "});

std::string config_key(const ConfigLine& line) {
  constexpr std::string_view kRouter = "router bgp ";
  std::string key;
  for (std::string heading : line.headings) {
    if (heading.starts_with(kRouter)) {
      heading.erase(kRouter.size(), heading.find(' ', kRouter.size()) - kRouter.size());
    }
    key += heading + '\n';
  }
  return key + line.text;
}

bool is_implied(const ConfigLine& line, std::span<const ConfigLine> other) {
  // The kernel's setting, which counts only where the other config says the opposite.
  if (line.text == "no ip forwarding" || line.text == "no ipv6 forwarding") {
    return std::ranges::count(other, line.text.substr(3), &ConfigLine::text) == 0;
  }
  return is_one_of(line.text, kUnprintedLines) || starts_with_any(line.text, kSelfDescriptions);
}

std::vector<ConfigLine> lines_only_in(std::span<const ConfigLine> own,
                                      std::span<const ConfigLine> other) {
  std::set<std::string> known;
  for (const ConfigLine& line : other) {
    known.insert(config_key(line));
  }
  std::vector<ConfigLine> lines;
  for (const ConfigLine& line : own) {
    if (known.insert(config_key(line)).second && !is_implied(line, other)) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::string under_headings(const ConfigLine& line, const std::string& command) {
  std::string text;
  for (const std::string& heading : line.headings) {
    text += heading + '\n';
  }
  text += command + '\n';
  for (std::size_t i = 0; i < line.headings.size(); ++i) {
    text += "exit\n";
  }
  return text;
}

}  // namespace

ConfigDiff diff_frr_configs(std::span<const ConfigLine> wanted, std::span<const ConfigLine> found) {
  return {lines_only_in(wanted, found), lines_only_in(found, wanted)};
}

std::string frr_commands(const ConfigDiff& diff) {
  std::string text;
  // Backwards, so that a block is emptied before it goes.
  for (const ConfigLine& line : std::views::reverse(diff.extra)) {
    text += under_headings(line,
                           line.text.starts_with("no ") ? line.text.substr(3) : "no " + line.text);
  }
  for (const ConfigLine& line : diff.missing) {
    text += under_headings(line, line.text);
  }
  return text;
}

}  // namespace railfab
