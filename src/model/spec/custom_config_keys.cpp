#include "model/spec/custom_config_keys.h"

#include <fmt/core.h>

namespace railfab {
namespace {

constexpr std::size_t kMostExtraRules = 4096;
constexpr std::size_t kLongestNamePattern = 200;
constexpr Bytes kLargestGuidList{64 << 20};

// Of `pod+1:02`.
void read_name_field(std::string_view inside, const Field& field, NamePart& part) {
  const std::size_t colon = std::min(inside.find(':'), inside.size());
  const std::size_t sign = std::min(inside.find_first_of("+-"), colon);
  const Position& where = field.node.where;
  part.field =
      choose({std::string(inside.substr(0, sign)), where}, "field in " + field.path, kNameFields)
          .value;
  if (sign < colon) {
    const Text amount{std::string(inside.substr(sign + 1, colon - sign - 1)), where};
    part.offset =
        static_cast<int>(parse_integer(amount, "the offset in " + field.path, {0, 99'999}));
    part.offset *= inside[sign] == '-' ? -1 : 1;
  }
  if (colon < inside.size()) {
    std::string_view width = inside.substr(colon + 1);
    width.remove_prefix(width.starts_with('0') ? 1 : 0);
    width.remove_suffix(width.ends_with('d') ? 1 : 0);
    if (width.size() != 1 || width[0] < '1' || width[0] > '9') {
      field.refuse(fmt::format("has the width {}", in_quotes(inside.substr(colon + 1))),
                   "pad with zeros to up to 9 digits, like {index:02}");
    }
    part.digits = width[0] - '0';
  }
}

NamePattern read_name_pattern(const Field& field) {
  if (field.node.kind == YamlNode::Kind::map) {
    field.refuse("must be one pattern", "put it in quotes, like \"leaf{index:02}\"");
  }
  const std::string text = field.text().value;
  if (text.empty() || text.size() > kLongestNamePattern) {
    field.refuse(text.empty() ? "is empty" : "is too long for a host name",
                 "write it like \"pod{pod}-leaf{index:02}\"");
  }
  NamePattern pattern{field.node.key, field.node.where};
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t open = rest.find('{');
    const std::size_t close = rest.find('}');
    NamePart& part = pattern.parts.emplace_back(NamePart{std::string(rest.substr(0, open))});
    if (open == close) {
      break;
    }
    if (close < open || close == std::string_view::npos) {
      field.refuse("has a brace without its partner", "write each field like {index:02}");
    }
    read_name_field(rest.substr(open + 1, close - open - 1), field, part);
    rest.remove_prefix(close + 1);
  }
  return pattern;
}

Text read_extra_lines(const Field& field) {
  Text lines{"", field.node.where};
  for (const Field& item : field.items()) {
    if (item.node.kind == YamlNode::Kind::map) {
      item.refuse("must be text", "write 'lines: |', with the lines indented below it");
    }
    lines.value += item.text().value + '\n';
  }
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  if (std::ranges::any_of(lines.value, is_control)) {
    field.refuse("holds a control character", "remove it");
  }
  return lines;
}

Keys extra_rule_keys(ExtraConfig& rule) {
  const auto read_under = [&](const Field& field) {
    rule.under.where = field.node.where;
    for (const Field& block : field.items()) {
      rule.under.value.push_back(block.text().value);
    }
  };
  return {{"file", "frr.conf", "that gets the lines",
           [&](const Field& field) { rule.file = field.text(); }},
          {"role", "leaf", "of the devices; default: all",
           [&](const Field& field) { rule.role = field.text(); }},
          {"devices", "leaf01", "a host list; default: all",
           list_of([&](const Field& field) { rule.devices = field.host_list(); })},
          {"under", "router bgp", "the block of frr.conf that they go in", list_of(read_under)},
          {"lines", "ip forwarding", "to add",
           list_of([&](const Field& field) { rule.lines = read_extra_lines(field); })}};
}

ExtraConfig read_extra_rule(const Field& item) {
  ExtraConfig rule;
  if (item.node.kind == YamlNode::Kind::map) {
    read_keys(item, extra_rule_keys(rule));
  }
  if (rule.file.value.empty() || trim(rule.lines.value).empty()) {
    item.refuse(fmt::format("has a rule without {}", rule.file.value.empty() ? "a file" : "lines"),
                "write each like {file: frr.conf, role: leaf, lines: log timestamp precision 3}");
  }
  if (!rule.under.value.empty() && !rule.file.value.starts_with("frr")) {
    throw InputError({.where = rule.under.where,
                      .cause = "only frr.conf has blocks that lines can go under",
                      .fix = "remove 'under'"});
  }
  return rule;
}

}  // namespace

Key naming_section(NamingSpec& naming) {
  const auto read = [&naming](const Field& section) {
    for (const Field& entry : section.entries()) {
      naming.patterns.push_back(read_name_pattern(entry));
    }
  };
  return {"naming", "{leaf: \"pod{pod}-leaf{index:02}\"}", "a pattern of names for each role",
          map_of({{kAnyKey}}, read), Key::Starter::omitted};
}

Key extra_config_section(std::vector<ExtraConfig>& rules) {
  const auto read = [&rules](const Field& section) {
    if (section.node.kind != YamlNode::Kind::scalar && section.node.children.empty()) {
      return;
    }
    for (const Field& item : section.items()) {
      if (rules.size() == kMostExtraRules) {
        item.refuse(fmt::format("has more than {}", counted(kMostExtraRules, "rule")),
                    "let one rule serve a role or a list of devices");
      }
      rules.push_back(read_extra_rule(item));
    }
  };
  ExtraConfig unused;
  return {"extra_config", "[{file: frr.conf, role: leaf, lines: ip forwarding}]",
          "your own lines in the configs", list_of(map_of(extra_rule_keys(unused), read)),
          Key::Starter::omitted};
}

Key infiniband_section(InfinibandSpec& infiniband, const Loader& load) {
  return {.name = "infiniband",
          .help = "what the subnet manager needs",
          .starter = Key::Starter::omitted,
          .children = {{"guids", "guids.csv", "the GUID of each switch and NIC port",
                        [&](const Field& field) {
                          infiniband.guids = load(field.text(), kLargestGuidList);
                        }}}};
}

}  // namespace railfab
