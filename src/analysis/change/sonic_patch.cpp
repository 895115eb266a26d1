#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/change/switch_patches.h"
#include "core/text_match.h"

namespace railfab {
namespace {

using Tables = nlohmann::json;

Tables tables_of(const DeviceSetup& setup) {
  return Tables::parse(text_of(setup.files, "config_db.json"));
}

std::string field_of(const Tables& row, const char* name) {
  const auto field = row.find(name);
  return field != row.end() && field->is_string() ? field->get<std::string>() : "";
}

/// Only a restart changes the hardware's SKU, and how its ports are split.
Tables hardware_of(const DeviceSetup& setup) {
  Tables tables = tables_of(setup);
  Tables hardware{{"", field_of(tables["DEVICE_METADATA"]["localhost"], "hwsku")}};
  for (const auto& [name, row] : tables["PORT"].items()) {
    hardware[name] = field_of(row, "lanes");
  }
  return hardware;
}

void add_row_facts(const std::string& table, const std::string& key, const Tables& row,
                   TrafficFacts& facts) {
  const std::vector<std::string> parts = split(key, '|');
  const auto port = facts.ports.find(table == "VLAN_MEMBER" ? parts.back() : parts.front());
  if (is_one_of(table, {"INTERFACE", "VLAN_MEMBER", "BUFFER_PG", "BUFFER_QUEUE", "QUEUE",
                        "PORT_QOS_MAP", "PFC_WD", "BUFFER_PORT_INGRESS_PROFILE_LIST",
                        "BUFFER_PORT_EGRESS_PROFILE_LIST"})) {
    if (port == facts.ports.end()) {
      return;
    }
    if (table == "VLAN_MEMBER") {
      port->second.tenant = parts.front();
    } else if (table != "INTERFACE") {
      port->second.link += key + row.dump();
    } else if (parts.size() == 1) {
      port->second.tenant = field_of(row, "vrf_name");
    } else {
      port->second.addresses.insert(parts.back());
    }
  } else if (!is_one_of(table, {"PORT", "BREAKOUT_CFG", "DEVICE_NEIGHBOR", "CABLE_LENGTH", "VRF",
                                "VLAN", "VLAN_INTERFACE", "VXLAN_TUNNEL_MAP", "SRV6_MY_SIDS",
                                "BUFFER_POOL", "BUFFER_PROFILE", "WRED_PROFILE", "SCHEDULER",
                                "MGMT_PORT", "MGMT_INTERFACE"})) {
    facts.settings[fmt::format("the table {} changes, which can disturb any port",
                               printable(table))] += key + row.dump();
  }
}

// intfmgrd does not move an interface between VRFs, and a port is untagged in one VLAN only.
Tables without_moving_ports(const DeviceSetup& from, const DeviceSetup& to) {
  const TrafficFacts after = sonic_facts(to);
  Tables tables = tables_of(from);
  const TrafficFacts before = sonic_facts(from);
  for (const auto& [name, port] : before.ports) {
    const auto kept = after.ports.find(name);
    if (kept == after.ports.end() || kept->second.tenant == port.tenant) {
      continue;
    }
    for (const char* table : {"INTERFACE", "VLAN_MEMBER"}) {
      Tables rows = Tables::object();
      for (const auto& [key, row] : tables[table].items()) {
        if (std::ranges::count(split(key, '|'), name) == 0) {
          rows[key] = row;
        }
      }
      tables[table] = rows;
      // config_db cannot hold an empty table.
      if (rows.empty()) {
        tables.erase(table);
      }
    }
  }
  return tables;
}

void apply_json_patch(const Tables& from, const Tables& to, PatchScript& script) {
  std::string text;
  for (const Tables& operation : Tables::diff(from, to)) {
    text += (text.empty() ? "[\n  " : ",\n  ") + operation.dump();
  }
  if (!text.empty()) {
    script.run(fmt::format("config apply-patch {}\n", script.attach("json", text + "\n]\n")));
  }
}

}  // namespace

void require_config_db(const File& file) {
  const Tables tables = Tables::parse(
      file.content,
      [&](int depth, Tables::parse_event_t /*event*/, Tables& /*value*/) {
        if (depth > kDeepestConfig) {
          refuse_damaged_file({file.path}, "nested too deeply");
        }
        return true;
      },
      false);
  const auto is_table = [](const Tables& table) { return table.is_object(); };
  if (!tables.is_object() || !std::ranges::all_of(tables, is_table) ||
      !tables.contains(Tables::json_pointer("/DEVICE_METADATA/localhost"))) {
    refuse_damaged_file({file.path}, "not JSON with SONiC's tables");
  }
}

TrafficFacts sonic_facts(const DeviceSetup& setup) {
  Tables tables = tables_of(setup);
  TrafficFacts facts;
  for (const auto& [name, row] : tables["PORT"].items()) {
    if (field_of(row, "admin_status") == "up") {
      facts.ports[name] = {
          .peer = field_of(row, "description"),
          .link = field_of(row, "mtu") + ' ' + field_of(row, "speed") + ' ' + field_of(row, "fec")};
    }
  }
  for (const auto& [table, rows] : tables.items()) {
    for (const auto& [key, row] : rows.items()) {
      add_row_facts(table, key, row, facts);
    }
  }
  facts.settings["no live patch changes the SKU or how ports are split: SONiC must reload"] =
      hardware_of(setup).dump();
  return facts;
}

bool has_live_sonic_patch(const DeviceSetup& from, const DeviceSetup& to) {
  return hardware_of(from) == hardware_of(to);
}

void write_sonic_patch(const DeviceSetup& from, const DeviceSetup& to, PatchScript& script) {
  const Tables halfway = without_moving_ports(from, to);
  const Tables wanted = tables_of(to);
  if (halfway.value("MGMT_INTERFACE", Tables()) != wanted.value("MGMT_INTERFACE", Tables())) {
    script.by_hand.emplace_back("Run the script from the console: the management address changes.");
  }
  apply_json_patch(tables_of(from), halfway, script);
  apply_json_patch(halfway, wanted, script);
}

}  // namespace railfab
