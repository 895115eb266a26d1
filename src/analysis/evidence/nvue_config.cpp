#include "analysis/evidence/nvue_config.h"

#include <fmt/core.h>

#include "analysis/evidence/tool_reader.h"
#include "core/plain_text.h"

namespace railfab {
namespace {

constexpr std::size_t kMostNvueSettings = 200'000;

std::string nvue_scalar(std::string_view text) { return std::string(unquoted(text)); }

/// Empty for a line that only opens a block.
std::string nvue_setting(std::string_view text) {
  const auto colon = text.find(": ");
  if (colon == kNotFound) {
    return text.ends_with(':') ? "" : std::string(text);
  }
  const std::string_view value = text.substr(colon + 2);
  return nvue_scalar(text.substr(0, colon)) + (value == "{}" ? "" : ": " + nvue_scalar(value));
}

// swp1-3,7,swp9s0-1
std::vector<std::string> nvue_members(const std::string& group) {
  constexpr int kLongestRange = 4096;
  std::vector<std::string> members;
  std::string stem;
  for (const std::string& part : split(group, ',')) {
    const auto dash = part.rfind('-');
    const std::string first = part.substr(0, dash);
    const std::size_t digits = first.find_last_not_of("0123456789") + 1;
    stem = digits == 0 ? stem : first.substr(0, digits);
    const auto from = leading_integer(first.substr(digits));
    const auto to = dash == kNotFound ? from : leading_integer(part.substr(dash + 1));
    if (!from || !to || *to < *from || *to > kLongestRange || members.size() > kMostNvueSettings) {
      members.push_back(part);
      continue;
    }
    for (int number = *from; number <= *to; ++number) {
      members.push_back(stem + std::to_string(number));
    }
  }
  return members;
}

}  // namespace

std::vector<ConfigLine> nvue_settings(const std::vector<ConfigLine>& lines) {
  std::vector<ConfigLine> settings;
  for (const ConfigLine& line : lines) {
    ConfigLine setting{line.source, {}, nvue_setting(line.text)};
    if (setting.text.empty() || line.headings.size() < 2 || line.headings.front() != "- set:") {
      continue;
    }
    for (const std::string& heading : std::span(line.headings).subspan(1)) {
      setting.headings.push_back(nvue_scalar(without_suffix(heading, ":")));
    }
    const auto list = std::ranges::find_if(setting.headings, [](const std::string& heading) {
      return heading == "interface" || heading == "neighbor";
    });
    if (setting.headings.end() - list < 2) {
      settings.push_back(std::move(setting));
      continue;
    }
    for (const std::string& member : nvue_members(list[1])) {
      list[1] = member;
      settings.push_back(setting);
    }
    if (settings.size() > kMostNvueSettings) {
      throw InputError(
          {"limit",
           {line.source.file, line.source.line},
           fmt::format("a config may have {} settings", with_commas(kMostNvueSettings)),
           "check this group of interfaces"});
    }
  }
  return settings;
}

}  // namespace railfab
