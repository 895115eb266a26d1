#include "analysis/evidence/line_prefixes.h"

#include <algorithm>
#include <array>

#include "analysis/evidence/tool_reader.h"
#include "core/plain_text.h"

namespace railfab {
namespace {

constexpr std::string_view kHostLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-";

/// In a shape, 9 stands for a digit, A for a letter and ? for anything.
bool has_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char given) {
    const auto code = static_cast<unsigned char>(given);
    return wanted == given || wanted == '?' || (wanted == '9' && std::isdigit(code) != 0) ||
           (wanted == 'A' && std::isalpha(code) != 0);
  };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits);
}

std::size_t clock_length(std::string_view text) {
  for (const std::string_view shape :
       {"99:99:99", "9999?99?99?99:99:99", "AAA ?9 99:99:99", "AAA AAA ?9 99:99:99 9999"}) {
    if (has_shape(text, shape)) {
      return std::min(text.find_first_not_of("0123456789.,:Z+-", shape.size()), text.size());
    }
  }
  return 0;
}

bool is_tool(std::string_view word) {
  constexpr auto kTools = std::to_array<std::string_view>(
      {"clush",   "ethtool",     "ib_read_bw",   "ib_read_lat",  "ib_send_bw",    "ib_send_lat",
       "ibstat",  "ib_write_bw", "ib_write_lat", "ibdev2netdev", "ibnetdiscover", "ibv_devinfo",
       "lldpcli", "lldpctl",     "lspci",        "mlnx_qos",     "mlxlink",       "numactl",
       "pdsh",    "perfquery",   "show_gids",    "sudo",         "nvidia-smi",    "vtysh"});
  return std::ranges::find(kTools, word) != kTools.end();
}

std::string host_before_prompt(Words words) {
  for (const std::string_view word : words) {
    if (const auto at = word.find('@'); at != std::string::npos) {
      const auto rest = word.substr(at + 1);
      return std::string(rest.substr(0, rest.find_first_not_of(kHostLetters)));
    }
  }
  return "";
}

}  // namespace

void clean_line(std::string_view raw, std::string& cleaned) {
  constexpr std::size_t kTabStop = 8;
  const auto is_special = [](char c) { return c < ' ' || c > '~'; };
  cleaned.clear();
  while (!raw.empty()) {
    const std::size_t ordinary = std::ranges::find_if(raw, is_special) - raw.begin();
    cleaned += raw.substr(0, ordinary);
    raw.remove_prefix(ordinary);
    std::size_t taken = std::min<std::size_t>(1, raw.size());
    if (raw.starts_with('\t')) {
      cleaned.append(kTabStop - cleaned.size() % kTabStop, ' ');
    } else if (const auto mark = raw.empty() ? std::nullopt : unseen_mark_at(raw)) {
      cleaned.append(mark->is_space ? 1 : 0, ' ');
      taken = mark->size;
    } else if (!raw.empty() && static_cast<unsigned char>(raw.front()) >= ' ') {
      cleaned += raw.front();
    }
    raw.remove_prefix(taken);
  }
  // A word processor curls quotes and lengthens dashes. Beside a straight quote, they are meant.
  if (cleaned.find('\xe2') != kNotFound && cleaned.find('"') == kNotFound) {
    cleaned = plain_dashes(plain_quotes(std::move(cleaned)));
  }
}

std::optional<double> strip_stamps(std::string_view& text) {
  std::optional<double> seconds;
  // An indented paste of ping -D.
  if (const auto start = text.find_first_not_of(' ');
      start != kNotFound && has_shape(text.substr(start), "[9999999999.")) {
    text.remove_prefix(start);
  }
  while (!text.empty() && text.front() != ' ') {
    std::size_t length = clock_length(text);
    if (text.starts_with('>')) {
      length = 1;
    } else if (const auto end = text.starts_with('[') ? text.substr(0, 48).find(']') : kNotFound;
               end != kNotFound) {
      const std::string_view inside = trim(text.substr(1, end - 1));
      const auto count = inside.find('.') == kNotFound ? std::nullopt : number_in(inside);
      seconds = count ? count : seconds;
      length = count || clock_length(inside) > 0 ? end + 1 : 0;
    }
    if (length == 0 || (length < text.size() && text[length] != ' ')) {
      break;
    }
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return seconds;
}

std::string_view strip_launcher_tag(std::string_view& text) {
  constexpr std::size_t kLongestTag = 160;
  const auto end = text.starts_with('[') ? text.substr(0, kLongestTag).find(']') : kNotFound;
  if (end == kNotFound) {
    return {};
  }
  const std::string_view tag = text.substr(1, end - 1);
  std::string_view rest = text.substr(end + 1);
  if (const auto stream = rest.substr(0, kLongestTag).find("<std");
      stream != kNotFound && has_shape(rest.substr(stream), "<stdAAA>:")) {
    rest.remove_prefix(stream + std::string_view("<stdout>:").size());
  } else if (tag.starts_with("rank") && rest.starts_with(':')) {
    rest.remove_prefix(1);
  } else if ((tag.starts_with("pod/") || whole_number_in(tag)) && !has_shape(trim(rest), "\"A-") &&
             (rest.empty() || rest.starts_with(' '))) {
    // ibnetdiscover's ports have a quoted name after their number.
    rest.remove_prefix(rest.empty() ? 0 : 1);
  } else {
    return {};
  }
  text = rest;
  return tag;
}

std::optional<PossibleTag> possible_tag(std::string_view text) {
  constexpr std::size_t kWidestPadding = 5;
  const auto start = text.substr(0, kWidestPadding + 1).find_first_not_of(' ');
  if (start == kNotFound) {
    return std::nullopt;
  }
  auto end = start;
  while (end < text.size() && (std::isalnum(static_cast<unsigned char>(text[end])) != 0 ||
                               text[end] == '.' || text[end] == '-')) {
    ++end;
  }
  if (end == start || end == text.size() || text[end] != ':' ||
      (end + 1 < text.size() && text[end + 1] != ' ')) {
    return std::nullopt;
  }
  const PossibleTag tag{text.substr(start, end - start),
                        text.substr(std::min(end + 2, text.size()))};
  if (tag.is_task()) {
    return tag;
  }
  // Tools repeat keys such as Capability and priority, and nccl-tests names a host that fails.
  constexpr auto kKeys =
      std::to_array<std::string_view>({"priority", "tc", "available", "iommu", "driver", "version",
                                       "firmware-version", "expansion-rom-version", "bus-info"});
  const bool is_key = std::ranges::find(kKeys, tag.name) != kKeys.end() ||
                      tag.name.starts_with("supports-") ||
                      (std::isupper(static_cast<unsigned char>(tag.name.front())) != 0 &&
                       tag.name.find_first_of("0123456789") == kNotFound);
  return start > 0 || is_key || tag.rest.starts_with("Test ") ? std::nullopt : std::optional(tag);
}

std::optional<Prompt> prompt_in(Words words) {
  constexpr std::size_t kLongestPrompt = 4;
  if (words.empty()) {
    return std::nullopt;
  }
  const TextLine line{.words = words};
  std::optional<Prompt> prompt;
  for (std::size_t at = 0; at < std::min(words.size(), kLongestPrompt); ++at) {
    const std::string_view word = words[at];
    if (word.back() != '$' && word.back() != '#') {
      continue;
    }
    const std::string_view name = word.substr(0, word.size() - 1);
    std::string host = host_before_prompt(words.first(at + 1));
    const bool is_vtysh = at == 0 && !name.empty() && line.word(1).starts_with("sh") &&
                          name.find_first_not_of(kHostLetters) == kNotFound;
    const bool is_bare = at == 0 && (word == "$" || is_tool(line.word(1)));
    if (!host.empty() || is_vtysh || is_bare) {
      prompt = {is_vtysh ? std::string(name) : std::move(host), std::string(line.from(at + 1))};
    }
  }
  const std::size_t first = words.front() == "+" ? 1 : 0;
  if (!prompt && is_tool(line.word(first))) {
    prompt = {"", std::string(line.from(first))};
  }
  return prompt;
}

}  // namespace railfab
