#include <fmt/format.h>

#include <charconv>
#include <set>

#include "analysis/change/kernel_setup.h"
#include "analysis/evidence/log_line.h"
#include "core/ip.h"

namespace railfab {
namespace {

using ItemKind = KernelItem::Kind;

std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t at = text.find(before);
  if (at == std::string_view::npos) {
    return "";
  }
  text.remove_prefix(at + before.size());
  return std::string(text.substr(0, text.find(after)));
}

std::uint32_t shell_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  std::uint32_t number = 0;
  std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), number,
                  is_hex ? 16 : 10);
  return number;
}

KernelItem route_item(const std::string& text) {
  const std::string first = word_after(text, "replace");
  std::string key = first == "unreachable" ? first + ' ' + word_after(text, first) : first;
  for (const std::string word : {"table", "metric"}) {
    if (const std::string value = word_after(text, word); !value.empty()) {
      key += fmt::format(" {} {}", word, value);
    }
  }
  // The protocol keeps the removal from taking a route of FRR's.
  const std::string protocol = word_after(text, "proto");
  return {.kind = protocol.empty() ? ItemKind::route : ItemKind::planned_route,
          .key = "route " + key,
          .undo = fmt::format("route del {} proto {}", key, protocol.empty() ? "boot" : protocol)};
}

class ScriptReader {
 public:
  explicit ScriptReader(std::string_view text) : rest_(text) {}

  ScriptSetup read() {
    while (!rest_.empty()) {
      read_command(next_line());
    }
    return std::move(setup_);
  }

 private:
  std::string next_line() {
    std::string line(rest_.substr(0, rest_.find('\n')));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    return line;
  }

  /// Takes the line that starts with `end` too.
  std::vector<std::string> lines_until(std::string_view end) {
    std::vector<std::string> lines;
    while (!rest_.empty()) {
      std::string line = next_line();
      if (line.starts_with(end)) {
        break;
      }
      lines.push_back(std::move(line));
    }
    return lines;
  }

  void read_command(const std::string& line) {
    const bool has_input = line.ends_with("<<EOF") || line.ends_with("<<'EOF'");
    if ((has_input || line.ends_with("<<'END'")) && line.starts_with("ip ") &&
        line.find(" -batch - ") != std::string::npos) {
      for (const std::string& command : lines_until(has_input ? "EOF" : "END")) {
        add_ip_command(replace_all(line, "'END'", "'EOF'"), command);
      }
    } else if (has_input && line.starts_with("nft -f - ") &&
               between(rest_, "table ", "\n").find(" railfab_") != std::string::npos) {
      add_filter(line, lines_until("EOF"));
    } else if (line == "to_leaves() {") {
      add_routes_to_leaves();
    } else if (line == "prepare() {") {
      preparation_ = lines_until("}");
    } else if (line.starts_with("prepare ")) {
      add_preparation(word_after(line, "prepare"));
    } else if (!line.empty() && !line.starts_with('#') && !line.starts_with("absent()") &&
               line != "set -eu") {
      setup_.rest.push_back(line);
    }
  }

  void add_preparation(const std::string& port) {
    std::string text;
    for (const std::string& line : preparation_) {
      text += replace_all(replace_all(std::string(trim(line)), "$1", port), ">\"",
                          ">\"/proc/sys/net/") +
              '\n';
    }
    setup_.items.push_back({ItemKind::other, "prepare " + port, port, "", text, ""});
  }

  void add_filter(const std::string& start, const std::vector<std::string>& lines) {
    const std::string table = lines.empty() ? "" : lines.front();
    setup_.items.push_back({ItemKind::filter, table, "", "",
                            fmt::format("{}\n{}\nEOF\n", start, fmt::join(lines, "\n")),
                            fmt::format("nft 'add {0}; delete {0}'\n", table)});
  }

  // Runs srv6.sh's loop, so that a leaf which joins or leaves is one route.
  void add_routes_to_leaves() {
    constexpr std::uint32_t kMostNodes = 1 << 16;
    const std::string body = fmt::format("{}", fmt::join(lines_until("}"), "\n"));
    const std::uint32_t own = shell_number(between(body, "-eq ", " "));
    const std::uint32_t size = shell_number(between(body, "at + ", ")"));
    const std::string pattern = between(body, "printf '", "\\n'");
    for (const std::string& call : lines_until("} | ip")) {
      const auto words = split(trim(call), ' ');
      if (words.size() < 6 || words[0] != "to_leaves") {
        continue;
      }
      const std::string route =
          replace_all(replace_all(pattern, "table %d", "table " + words[1]), "%s", words[2]);
      for (std::uint32_t i = 0; i < std::min(shell_number(words[5]), kMostNodes); ++i) {
        if (const std::uint32_t node = shell_number(words[4]) + i; node != own) {
          const Ipv4 block{shell_number(words[3]) + i * size};
          add_ip_command("ip -batch - <<EOF",
                         replace_all(replace_all(route, "%d.%d.%d.%d", to_text(block)), "%x",
                                     fmt::format("{:x}", node)));
        }
      }
    }
  }

  KernelItem link_item(const std::string& text) const {
    const std::string name = word_after(text, "dev");
    const std::string setting = word_after(text.substr(text.find("dev ") + 3), name);
    KernelItem item{.key = fmt::format("link {} {}", name, setting)};
    if (name != "lo" && !made_.contains(name)) {
      const bool is_master = setting == "master";
      item.kind = is_master ? ItemKind::master : ItemKind::port;
      item.undo = fmt::format("link set dev {} {}", name, is_master ? "nomaster" : "down");
    }
    return item;
  }

  void add_ip_command(const std::string& batch, const std::string& text) {
    if (text.starts_with("rule flush ") || text.starts_with("route flush ")) {
      return;
    }
    KernelItem item{.key = text};
    std::string interface = word_after(text, "dev");
    if (text.starts_with("$(absent ")) {
      interface = word_after(text, "name");
      made_.insert(interface);
      item = {.kind = ItemKind::device,
              .key = "link " + interface,
              .undo = "link del dev " + interface};
    } else if (text.starts_with("link set dev ")) {
      item = link_item(text);
    } else if (text.starts_with("route replace ")) {
      item = route_item(text);
    } else if (text.starts_with("address replace ")) {
      item.kind = ItemKind::address;
      item.undo = fmt::format("address del {} dev {}", word_after(text, "replace"), interface);
    } else if (text.starts_with("rule add ")) {
      item.kind = ItemKind::planned_route;
      item.undo = replace_all(text, "rule add ", "rule del ");
    } else if (text.starts_with("sr tunsrc set ")) {
      item = {.key = "sr tunsrc", .undo = "sr tunsrc set ::"};
    }
    item.interface = std::move(interface);
    item.batch = batch;
    item.text = text;
    setup_.items.push_back(std::move(item));
  }

  std::string_view rest_;
  std::vector<std::string> preparation_;
  std::set<std::string> made_;
  ScriptSetup setup_;
};

}  // namespace

std::string word_after(std::string_view command, std::string_view word) {
  return std::string(word_after(words_of(command), {word}));
}

KernelSetup read_kernel_setup(const FileTexts& files) {
  KernelSetup setup;
  for (std::size_t i = 0; i < setup.size(); ++i) {
    setup[i] = ScriptReader(text_of(files, kKernelScripts[i])).read();
  }
  return setup;
}

}  // namespace railfab
