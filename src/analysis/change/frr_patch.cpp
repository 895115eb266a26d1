#include "analysis/change/frr_patch.h"

#include <fmt/core.h>

#include <ranges>
#include <set>

#include "analysis/diagnose/config_diff.h"
#include "core/spelling.h"
#include "core/text_match.h"

namespace railfab {
namespace {

const std::string& top_of(const ConfigLine& line) {
  return line.headings.empty() ? line.text : line.headings.front();
}

std::string headings_of(const ConfigLine& line) {
  std::string path;
  for (const std::string& heading : line.headings) {
    path += heading + '\n';
  }
  return path;
}

std::set<std::string> paths_in(const FrrLines& lines) {
  std::set<std::string> paths;
  for (const ConfigLine& line : lines) {
    paths.insert(headings_of(line) + line.text);
  }
  return paths;
}

bool is_vrf_instance(std::string_view top) {
  return top.starts_with("router bgp ") && top.find(" vrf ") != std::string_view::npos;
}

bool is_prefix_list(const ConfigLine& line) {
  return starts_with_any(line.text, {"ip prefix-list ", "ipv6 prefix-list "});
}

/// With its BGP instance. Empty for a line of no neighbour's.
std::string neighbor_of(const ConfigLine& line) {
  return line.text.starts_with("neighbor ") ? top_of(line) + '\n' + split(line.text, ' ')[1] : "";
}

std::set<std::string> neighbors_in(const FrrLines& lines) {
  std::set<std::string> names;
  std::ranges::transform(lines, std::inserter(names, names.end()), neighbor_of);
  return names;
}

bool defines_neighbor(const ConfigLine& line) {
  const auto words = split(line.text, ' ');
  return words.size() > 2 && words[0] == "neighbor" &&
         (words[2] == "peer-group" || words[2] == "interface" || words[2] == "remote-as");
}

// Blocks that FRR keeps for as long as it likes, and takes no `no` for.
bool is_frame(std::string_view text) {
  return starts_with_any(text, {"interface ", "address-family "}) || text == "bfd" ||
         text == "segment-routing" || text == "srv6" || text == "locators" || text == "static-sids";
}

bool goes_with_its_lines(std::string_view text) {
  return starts_with_any(text, {"router bgp ", "route-map ", "profile ", "locator "});
}

/// Lines with the same slot replace each other, with no gap. Empty for a line that has none.
std::string slot_of(const ConfigLine& line) {
  if (is_prefix_list(line)) {
    return line.text.substr(0, line.text.find(' ', line.text.find(" seq ") + 5));
  }
  for (const char* start : {"description ", "bgp router-id ", "maximum-paths ",
                            "detect-multiplier ", "transmit-interval ", "receive-interval "}) {
    if (line.text.starts_with(start)) {
      return headings_of(line) + start;
    }
  }
  return "";
}

/// A prefix list's entry without its number.
std::string entry_of(const ConfigLine& line) {
  return line.text.substr(0, line.text.find(" seq ")) + line.text.substr(slot_of(line).size());
}

std::string negation_of(const std::string& text) {
  // FRR 8.4 takes no argument after the first, and has no `no` for BFD's timers.
  constexpr auto kSpecial = std::to_array<Named<std::string_view>>({
      {"description ", "no description"},
      {"detect-multiplier ", "detect-multiplier 3"},
      {"transmit-interval ", "transmit-interval 300"},
      {"receive-interval ", "receive-interval 300"},
  });
  for (const auto& [start, negation] : kSpecial) {
    if (text.starts_with(start)) {
      return std::string(negation);
    }
  }
  return text.starts_with("no ") ? text.substr(3) : "no " + text;
}

std::string vtysh_input(const FrrLines& lines) {
  std::string text;
  std::vector<std::string> open;
  const auto close_down_to = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      text += std::string(open.size() - 1, ' ') + "exit\n";
    }
  };
  for (const ConfigLine& line : lines) {
    close_down_to(std::ranges::mismatch(open, line.headings).in1 - open.begin());
    while (open.size() < line.headings.size()) {
      text += std::string(open.size(), ' ') + line.headings[open.size()] + '\n';
      open.push_back(line.headings[open.size()]);
    }
    text += std::string(open.size(), ' ') + line.text + '\n';
    if (is_frame(line.text) || goes_with_its_lines(line.text) || line.text.starts_with("vrf ")) {
      open.push_back(line.text);
    }
  }
  close_down_to(0);
  return text;
}

class FrrPatcher {
 public:
  FrrPatcher(FrrLines from, const FrrLines& to)
      : running_(std::move(from)), wanted_(to), wanted_paths_(paths_in(to)) {}

  FrrPatch write() {
    release_vnis();
    remove_neighbors();
    remove_blocks();
    ConfigDiff diff = diff_frr_configs(wanted_, running_);
    FrrLines after = remove_lines(diff);
    // Last, since other lines may still have named them.
    std::ranges::move(std::views::reverse(blocks_), std::back_inserter(removals_));
    std::ranges::move(diff.missing, std::back_inserter(after));
    return {vtysh_input(removals_), vtysh_input(after)};
  }

 private:
  bool is_wanted(const ConfigLine& line) const {
    return wanted_paths_.contains(headings_of(line) + line.text);
  }
  static ConfigLine negated(const ConfigLine& line) {
    return {{}, line.headings, negation_of(line.text)};
  }

  // FRR keeps a VRF's BGP instance for as long as the VRF has a VNI.
  void release_vnis() {
    std::set<std::string> vrfs;
    for (const ConfigLine& line : running_) {
      if (is_vrf_instance(line.text) && !is_wanted(line)) {
        vrfs.insert(line.text.substr(line.text.find("vrf ")));
      }
    }
    std::erase_if(running_, [&](const ConfigLine& line) {
      const bool goes = line.text.starts_with("vni ") && vrfs.contains(top_of(line));
      if (goes) {
        removals_.push_back(negated(line));
      }
      return goes;
    });
  }

  // One command removes a neighbour with all its lines; members go before their group.
  void remove_neighbors() {
    std::set<std::string> gone;
    for (const ConfigLine& line : std::views::reverse(running_)) {
      if (defines_neighbor(line) && !is_wanted(line) && wanted_paths_.contains(top_of(line)) &&
          gone.insert(neighbor_of(line)).second) {
        const auto words = split(line.text, ' ');
        removals_.push_back(
            {{},
             line.headings,
             "no neighbor " + words[1] + (words[2] == "interface" ? " interface" : "")});
      }
    }
    std::erase_if(running_,
                  [&](const ConfigLine& line) { return gone.contains(neighbor_of(line)); });
  }

  void remove_blocks() {
    std::vector<std::string> gone;
    for (const ConfigLine& line : running_) {
      if (goes_with_its_lines(line.text) && !is_wanted(line)) {
        blocks_.push_back(negated(line));
        gone.push_back(headings_of(line) + line.text + '\n');
      }
    }
    std::erase_if(running_, [&](const ConfigLine& line) {
      const std::string path = headings_of(line) + line.text + '\n';
      return starts_with_any(path, gone);
    });
  }

  /// Gives the removals that must wait for the kernel.
  FrrLines remove_lines(const ConfigDiff& diff) {
    std::set<std::string> slots;
    std::set<std::string> entries;
    for (const ConfigLine& line : diff.missing) {
      slots.insert(slot_of(line));
      entries.insert(is_prefix_list(line) ? entry_of(line) : "");
    }
    slots.erase("");
    FrrLines late;
    for (const ConfigLine& line : std::views::reverse(diff.extra)) {
      // FRR drops an entry that its list has under another number.
      const bool is_renumbered = is_prefix_list(line) && entries.contains(entry_of(line));
      if (line.text.starts_with("vrf ")) {
        late.push_back(negated(line));
      } else if (!is_frame(line.text) && !line.text.starts_with("frr defaults ") &&
                 (is_renumbered || !slots.contains(slot_of(line)))) {
        removals_.push_back(negated(line));
      }
    }
    return late;
  }

  FrrLines running_;
  const FrrLines& wanted_;
  const std::set<std::string> wanted_paths_;
  FrrLines removals_;
  FrrLines blocks_;
};

/// What the other config lacks altogether: a port, a VRF, a member of a known group or a SID.
class NewParts {
 public:
  NewParts(const FrrLines& own, const FrrLines& other)
      : paths_(paths_in(other)), neighbors_(neighbors_in(other)) {
    for (const ConfigLine& line : own) {
      if (defines_neighbor(line) && line.text.find(" peer-group ") != std::string::npos &&
          !neighbors_.contains(neighbor_of(line)) &&
          neighbors_.contains(top_of(line) + '\n' + split(line.text, ' ').back())) {
        members_.insert(neighbor_of(line));
      }
    }
    for (const ConfigLine& line : other) {
      sids_.insert(sid_of(line));
    }
  }

  bool holds(const ConfigLine& line) const {
    const std::string& top = top_of(line);
    if (starts_with_any(top, {"interface ", "vrf "}) || is_vrf_instance(top)) {
      return !paths_.contains(top);
    }
    return members_.contains(neighbor_of(line)) ||
           (paths_.contains(top) && !sids_.contains(sid_of(line)));
  }

 private:
  static std::string sid_of(const ConfigLine& line) {
    return line.text.starts_with("sid ") ? split(line.text, ' ')[1] : "";
  }

  std::set<std::string> paths_;
  std::set<std::string> neighbors_;
  std::set<std::string> members_;
  std::set<std::string> sids_;
};

std::string risk_of(const ConfigLine& line) {
  const std::string& text = line.text;
  if (is_frame(text) || is_prefix_list(line) ||
      starts_with_any(top_of(line), {"route-map ", "bgp as-path ", "log "}) ||
      (top_of(line) == "bfd") ||
      starts_with_any(text, {"description ", "ip address ", "ipv6 address ", "maximum-paths ",
                             "bgp graceful-shutdown", "neighbor FABRIC route-map "})) {
    return "";
  }
  if (text.starts_with("router bgp ")) {
    return "the ASN changes, so BGP starts anew";
  }
  if (text.starts_with("bgp router-id ")) {
    return "the router ID changes, which resets every session";
  }
  if (text.starts_with("neighbor ")) {
    return "the settings of BGP sessions change, which can reset them";
  }
  if (starts_with_any(text, {"aggregate-address ", "network ", "redistribute ", "advertise"})) {
    return "the switch announces other prefixes";
  }
  if (top_of(line) == "segment-routing") {
    return "its SIDs change";
  }
  return fmt::format("railfab cannot tell what {} does to traffic", in_quotes(text));
}

}  // namespace

FrrPatch frr_patch(const FrrLines& from, const FrrLines& to) {
  return FrrPatcher(from, to).write();
}

FrrLines widened(const FrrLines& own, const FrrLines& other) {
  const NewParts parts(other, own);
  FrrLines lines = own;
  std::ranges::copy_if(other, std::back_inserter(lines),
                       [&](const ConfigLine& line) { return parts.holds(line); });
  return lines;
}

std::vector<std::string> frr_risks(const FrrLines& from, const FrrLines& to) {
  std::set<std::string> risks;
  const ConfigDiff diff = diff_frr_configs(to, from);
  const auto judge = [&](const FrrLines& lines, const NewParts& parts) {
    for (const ConfigLine& line : lines) {
      risks.insert(parts.holds(line) ? "" : risk_of(line));
    }
  };
  judge(diff.missing, NewParts(to, from));
  judge(diff.extra, NewParts(from, to));
  risks.erase("");
  return {risks.begin(), risks.end()};
}

std::optional<ConfigLine> drain_line(const FrrLines& lines) {
  for (const ConfigLine& line : lines) {
    if (line.text.starts_with("router bgp ") && !is_vrf_instance(line.text)) {
      return ConfigLine{{}, {line.text}, "bgp graceful-shutdown"};
    }
  }
  return std::nullopt;
}

}  // namespace railfab
