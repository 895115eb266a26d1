#include "model/spec/paths_keys.h"

#include <fmt/core.h>

#include <charconv>

#include "core/host_list.h"
#include "model/spec/qos_keys.h"

namespace railfab {
namespace {

// Scripts write `drain: []` once the maintenance is over.
bool lists_nothing(const Field& field) {
  return field.node.kind != YamlNode::Kind::scalar && field.node.children.empty();
}

Keys tenant_keys(TenantSpec& tenant, const std::vector<TenantSpec>& earlier) {
  const auto read_name = [&](const Field& field) {
    tenant.name = field.text().value;
    try {
      require_host_name(field.text());
    } catch (const InputError& error) {
      field.refuse(fmt::format("is {}, which cannot name a VRF", in_quotes(tenant.name)),
                   error.diagnostic().fix);
    }
    const std::string lower = to_lower(tenant.name);
    if (lower == "default") {
      field.refuse("is 'default', the name for the servers of no tenant", "choose another name");
    }
    if (std::ranges::any_of(earlier,
                            [&](const auto& old) { return to_lower(old.name) == lower; })) {
      field.refuse("repeats " + in_quotes(tenant.name), "give each tenant its own name");
    }
  };
  const auto read_servers = [&tenant](const Field& field) { tenant.servers = field.host_list(); };
  return {{"name", "research", "of its VRF", read_name},
          {"servers", "\"gpu[001-016]\"", "a host list", list_of(read_servers)}};
}

TenantSpec read_tenant(const Field& item, const std::vector<TenantSpec>& earlier) {
  TenantSpec tenant;
  if (item.node.kind == YamlNode::Kind::map) {
    read_keys(item, tenant_keys(tenant, earlier));
  }
  if (tenant.name.empty() || tenant.servers.value.empty()) {
    item.refuse(fmt::format("has a tenant without {}", tenant.name.empty() ? "a name" : "servers"),
                "write each like {name: research, servers: \"gpu[001-016]\"}");
  }
  return tenant;
}

std::uint32_t sid_block_in(const Field& field) {
  const std::string text = field.text().value;
  const auto refuse = [&] {
    field.refuse(fmt::format("is {}, which is not a unicast IPv6 /32", in_quotes(text)),
                 "write it like \"fcbb:bb00::/32\"");
  };
  const auto end = text.find("::");
  if (end == std::string::npos || (text.substr(end) != "::/32" && text.substr(end) != "::")) {
    refuse();
  }
  std::vector<std::string> groups = split(text.substr(0, end), ':');
  if (groups.size() == 1) {
    groups.emplace_back("0");
  }
  std::uint32_t block = 0;
  for (const std::string& digits : groups) {
    std::uint16_t group = 0;
    const char* last = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), last, group, 16);
    if (groups.size() != 2 || error != std::errc{} || stop != last) {
      refuse();
    }
    block = block << 16 | group;
  }
  // Below are the loopback and mapped addresses; above, link-local and multicast.
  if (block < 0x2000'0000 || block >= 0xfe00'0000) {
    refuse();
  }
  return block;
}

template <class Read>
Keys key_for_each_class(std::string_view example, Read read) {
  Keys keys;
  for (std::size_t index = 0; index < kTrafficClasses.size(); ++index) {
    keys.push_back({kTrafficClasses[index].name, example, "the switches that this class keeps to",
                    list_of([read, index](const Field& field) { read(index, field); })});
  }
  return keys;
}

}  // namespace

Key tenants_section(std::vector<TenantSpec>& tenants) {
  const auto read = [&tenants](const Field& field) {
    if (lists_nothing(field)) {
      return;
    }
    for (const Field& item : field.items()) {
      if (tenants.size() == kMostTenants) {
        item.refuse(fmt::format("has more than {} tenants", kMostTenants), "merge some");
      }
      tenants.push_back(read_tenant(item, tenants));
    }
  };
  TenantSpec unused;
  return {"tenants", "[{name: research, servers: \"gpu[001-016]\"}]",
          "groups of servers that are kept apart",
          list_of(map_of(tenant_keys(unused, tenants), read)), Key::Starter::omitted};
}

Key paths_section(PathsSpec& paths, QosSpec& qos) {
  const auto read_reserved = [&paths](std::size_t index, const Field& field) {
    paths.reserved[index] = field.host_list();
  };
  const auto read_drained = [&paths](const Field& field) {
    if (!lists_nothing(field)) {
      paths.drained = {field.host_list()};
    }
  };
  return {
      .name = "paths",
      .help = "the policy for SRv6 paths",
      .starter = Key::Starter::omitted,
      .children = {
          {"headend", "nic", "nic, leaf or none", into(paths.headend, kHeadends)},
          {.name = "reserve",
           .help = "switches for one traffic class",
           .children = key_for_each_class("1-3", read_reserved)},
          {"drain", "spine04", "switches that no path crosses", list_of(read_drained)},
          {"isolate_tenants", "true", "no link carries two tenants", into(paths.isolates_tenants)},
          class_dscps_key(qos),
          {"spray_paths", "16", "for each queue pair and plane, under srv6-spray",
           into(paths.spray_paths, 2, kMostPathsPerFlow)},
          {"port_ranges", "4", "paths between two NICs, with a leaf headend",
           into(paths.port_ranges, 1, kMostPathsPerFlow)},
          {"sid_block", "\"fcbb:bb00::/32\"", "the /32 that micro-SIDs share",
           [&](const Field& field) {
             paths.sid_block = sid_block_in(field);
             paths.sid_block_where = field.node.where;
           }},
      }};
}

}  // namespace railfab
