#include <fmt/core.h>

#include "core/csv_writer.h"
#include "plan/addressing/management.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

constexpr std::string_view kDnsmasqStart =
    R"(# Written by railfab. Install it as /etc/dnsmasq.d/railfab.conf, and restart dnsmasq.
# Only the devices below get an answer.
dhcp-range=set:railfab,{},static,{},12h
dhcp-option=tag:railfab,option:router,{}
# Leases are not kept over a restart, so a new box gets its forerunner's address at once.
leasefile-ro

# id:* goes by the MAC address alone: ONIE and SONiC send different client identifiers.
)";

// dnsmasq would read a name like `12h` or `ignore` as something else.
bool is_dnsmasq_host_name(const std::string& name) {
  return name[0] >= 'A' && name[0] != '_' && name != "ignore" && name != "infinite";
}

std::string dnsmasq_lines(const Plans& plans, const ManagedDevice& device) {
  const Fabric& fabric = plans.fabric;
  const NetworkId network = fabric.devices[device.id].network;
  const bool runs_sonic =
      !fabric.is_host(device.id) && fabric.networks[network].settings.os.value == NetworkOs::sonic;
  const std::string host = device.name.substr(0, device.name.find('.'));
  std::string lines = fmt::format(
      "dhcp-host={},id:*,{}{}{}\n", device.mac, runs_sonic ? "set:ztp-" + device.name + ',' : "",
      to_text(device.address), is_dnsmasq_host_name(host) ? ',' + host : "");
  if (runs_sonic) {
    // SONiC's ZTP takes the URL of its JSON file from option 67.
    lines +=
        fmt::format("dhcp-option-force=tag:ztp-{0},option:bootfile-name,\"{1}/{0}/ztp.json\"\n",
                    device.name, plans.spec.inventory.url);
  }
  return lines;
}

}  // namespace

std::vector<File> render_dhcp_target(const Plans& plans, Warnings& warnings,
                                     Progress& /*progress*/) {
  const InventorySpec& inventory = plans.spec.inventory;
  if (!inventory.is_given()) {
    return {};
  }
  const Ipv4Prefix subnet = inventory.subnet.value;
  const Ipv4 netmask = masked(Ipv4Prefix{Ipv4{UINT32_MAX}, subnet.length}).address;
  std::string config = fmt::format(kDnsmasqStart, to_text(subnet.address), to_text(netmask),
                                   to_text(inventory.gateway));
  std::string list = "device,role,serial,mac,address\n";
  for (const ManagedDevice& device : plan_management(plans.spec, plans.fabric, warnings)) {
    append_csv_row(list, {as_text(device.name), plans.fabric.devices[device.id].role,
                          as_text(device.serial), device.mac, to_text(device.address)});
    config += device.mac.empty() ? "" : dnsmasq_lines(plans, device);
  }
  return {{"dnsmasq.conf", config}, {"management.csv", list}};
}

}  // namespace railfab
