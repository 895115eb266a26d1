#include "analysis/diagnose/config_defaults.h"

#include <algorithm>
#include <array>
#include <set>

#include "analysis/evidence/log_line.h"
#include "core/text_match.h"

namespace railfab {
namespace {

using namespace std::string_view_literals;

// collect.sh hides what follows the same words.
constexpr std::array kSecretWords{"password"sv, "password:"sv, "key-string"sv,
                                  "authentication-key"sv, "message-digest-key"sv};
// What SONiC's own start of FRR sets, whatever the config says.
constexpr std::array kSonicFrrLines{"fpm address "sv, "no fpm use-next-hop-groups"sv,
                                    "agentx"sv,       "log facility "sv,
                                    "password "sv,    "enable password "sv};
// SONiC fills these in from its platform and its init_cfg.json.
constexpr std::array kSelfFilledTables{"DEVICE_METADATA"sv, "FLEX_COUNTER_TABLE"sv,
                                       "BREAKOUT_CFG"sv, "CABLE_LENGTH"sv};
// A row in one of these changes where packets go, even if the table is not rendered.
constexpr std::array kForwardingTables{"ACL_RULE"sv,     "BGP_NEIGHBOR"sv, "PORTCHANNEL"sv,
                                       "STATIC_ROUTE"sv, "VLAN"sv,         "VRF"sv,
                                       "VXLAN_TUNNEL"sv};
// The same for NVUE.
constexpr std::array kForwardingSections{"acl"sv, "bridge"sv, "evpn"sv,   "interface"sv,
                                         "nve"sv, "qos"sv,    "router"sv, "vrf"sv};
// `NULL` is how Redis keeps a row without fields.
constexpr std::array kDefaultFields{"NULL: NULL"sv,          "autoneg: off"sv, "pfc_asym: off"sv,
                                    "link_training: off"sv,  "tpid: 0x8100"sv, "mode: routed"sv,
                                    "dhcp_rate_limit: 300"sv};

void hide_secrets(std::vector<ConfigLine>& lines) {
  for (ConfigLine& line : lines) {
    const auto words = words_of(line.text);
    const auto secret = std::ranges::find_first_of(words, kSecretWords);
    if (secret != words.end() && words.front() != "description") {
      line.text.replace(secret->data() + secret->size() - line.text.data(), kNotFound, " (hidden)");
    }
  }
}

/// A setting's parents and name.
using ConfigField = std::pair<std::vector<std::string>, std::string>;

ConfigField field_of(const ConfigLine& line) {
  return {line.headings, line.text.substr(0, line.text.find(": "))};
}

/// A table and a key.
using ConfigRow = std::pair<std::string, std::string>;

ConfigRow row_of_line(const ConfigLine& line) {
  return {line.headings.front(), line.headings.size() > 1 ? line.headings[1] : line.text};
}

/// What a rendered config_db.json has a say in.
class RenderedScope {
 public:
  RenderedScope(std::span<const ConfigLine> wanted, std::span<const ConfigLine> found) {
    for (const ConfigLine& line : wanted) {
      tables_.insert(line.headings.front());
      rows_.insert(row_of_line(line));
      fields_.insert(field_of(line));
    }
    for (const ConfigLine& line : found) {
      if (line.headings.front() == "PORT" && line.text == "admin_status: up") {
        live_ports_.insert(line.headings.back());
      }
    }
  }

  bool covers(const ConfigLine& line) const {
    const ConfigRow row = row_of_line(line);
    const auto& [table, key] = row;
    if (fields_.contains(field_of(line))) {
      return true;
    }
    if (is_one_of(table, kSelfFilledTables) || is_one_of(line.text, kDefaultFields)) {
      return false;
    }
    if (rows_.contains(row)) {
      return true;
    }
    // The platform lists its unused ports, and buffermgrd makes profiles for the ports' speeds.
    const std::string port = key.substr(0, key.find('|'));
    const bool is_unused_port = port.starts_with("Ethernet") && !live_ports_.contains(port);
    return !is_unused_port && table != "BUFFER_PROFILE" &&
           (tables_.contains(table) || is_one_of(table, kForwardingTables));
  }

 private:
  std::set<std::string> tables_;
  std::set<ConfigRow> rows_;
  std::set<ConfigField> fields_;
  std::set<std::string> live_ports_;
};

}  // namespace

ConfigDiff frr_drift(std::vector<ConfigLine> wanted, std::vector<ConfigLine> found, bool is_sonic) {
  hide_secrets(wanted);
  hide_secrets(found);
  ConfigDiff diff = diff_frr_configs(wanted, found);
  std::erase_if(diff.extra, [&](const ConfigLine& line) {
    const auto starts_line = [&](std::string_view start) { return line.text.starts_with(start); };
    // Older releases print this heading with nothing under it.
    return line.text == "line vty" ||
           (is_sonic && std::ranges::any_of(kSonicFrrLines, starts_line));
  });
  return diff;
}

ConfigDiff config_db_drift(std::span<const ConfigLine> wanted, std::span<const ConfigLine> found) {
  const RenderedScope scope(wanted, found);
  ConfigDiff diff = diff_frr_configs(wanted, found);
  std::erase_if(diff.missing,
                [](const ConfigLine& line) { return is_one_of(line.text, kDefaultFields); });
  std::erase_if(diff.extra, [&](const ConfigLine& line) { return !scope.covers(line); });
  return diff;
}

ConfigDiff nvue_drift(std::vector<ConfigLine> wanted, std::vector<ConfigLine> found) {
  hide_secrets(wanted);
  hide_secrets(found);
  std::set<ConfigField> rendered;
  std::ranges::transform(wanted, std::inserter(rendered, rendered.end()), field_of);
  ConfigDiff diff = diff_frr_configs(wanted, found);
  // What is absent is off. Where it is on, that line is an extra one.
  const auto is_off = [](const ConfigLine& line) { return line.text == "enable: off"; };
  std::erase_if(diff.missing, is_off);
  std::erase_if(diff.extra, [&](const ConfigLine& line) {
    const std::string& name = line.headings[std::min<std::size_t>(1, line.headings.size() - 1)];
    const bool forwards = is_one_of(line.headings.front(), kForwardingSections) && name != "eth0" &&
                          name != "mgmt" && line.text != "type: swp" && !is_off(line);
    return !forwards && !rendered.contains(field_of(line));
  });
  return diff;
}

}  // namespace railfab
