#include <fmt/format.h>

#include <ranges>

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/frr.h"
#include "plan/config/renderers.h"
#include "plan/config/sonic.h"
#include "plan/config/srv6_script.h"

namespace railfab {
namespace {

// A mode such as `2x400G[200G,100G]` gives its legs, and then every speed that they can run at.
std::string breakout_mode(const PanelPort& port, const SwitchSpec& model) {
  const std::string legs = fmt::format("{}x", port.legs);
  const std::string speed =
      port.speed < gbps(1) ? sonic_speed(port.speed) : fmt::format("{}G", port.speed.gbps());
  const auto& modes = model.platform.sonic.breakout_modes;
  for (const std::string& mode : modes) {
    if (mode.starts_with(legs) &&
        std::ranges::count(
            split(replace_all(replace_all(mode.substr(legs.size()), "[", ","), "]", ""), ','),
            speed) > 0) {
      return mode;
    }
  }
  if (!modes.empty()) {
    throw InfeasibleError(
        {"unsupported", model.where,
         fmt::format("under SONiC {} has no {}{} mode", switch_title(model), legs, speed),
         fmt::format("set nic_speed and uplink_speed to suit {}", alternatives(modes))});
  }
  return legs + speed;
}

class SonicSwitch {
 public:
  /// `listed` has the ports' names as the cable lists give them.
  SonicSwitch(const Plans& plans, const Fabric& listed, const SwitchRouting& routing,
              const ManagedDevice* managed)
      : plans_(plans),
        managed_(managed),
        fabric_(plans.fabric),
        listed_(listed),
        routing_(routing),
        model_(model_of_switch(fabric_, routing.device)),
        ports_(panel_ports(plans, routing, NetworkOs::sonic)) {}

  std::vector<File> files() {
    metadata();
    whole_panel();
    interfaces();
    management_port();
    // A queue pair has its own source port, so this is the hash that the prediction assumes.
    db_.add_json(
        "SWITCH_HASH", "GLOBAL",
        R"({"ecmp_hash": ["SRC_IP", "DST_IP", "IP_PROTOCOL", "L4_SRC_PORT", "L4_DST_PORT"]})");
    add_sonic_qos(db_, plans_, routing_);
    const std::string more_frr = add_sonic_overlay(db_, plans_, routing_);
    std::vector<File> files;
    files.push_back({"config_db.json", db_.text()});
    files.push_back({"frr.conf", render_frr(plans_, routing_)});
    // config_db has no field for the seed.
    files.push_back(
        {"hash_seed.json",
         fmt::format(R"([{{"SWITCH_TABLE:switch": {{"ecmp_hash_seed": "{}"}}, "OP": "SET"}}])"
                     "\n",
                     ecmp_seed(fabric_, routing_.device))});
    if (!more_frr.empty()) {
      files.push_back(
          {"frr-sonic.conf",
           "! Written by railfab. On SONiC, add this to the end of frr.conf.\n" + more_frr});
    }
    if (managed_ != nullptr) {
      std::ranges::move(sonic_ztp_files(plans_.spec.inventory, *managed_, !more_frr.empty()),
                        std::back_inserter(files));
    }
    return files;
  }

 private:
  void management_port() {
    if (managed_ == nullptr) {
      return;
    }
    const InventorySpec& inventory = plans_.spec.inventory;
    db_.add("MGMT_PORT", "eth0", {{"alias", "eth0"}, {"admin_status", "up"}});
    db_.add("MGMT_INTERFACE",
            "eth0|" + to_text(Ipv4Prefix{managed_->address, inventory.subnet.value.length}),
            {{"gwaddr", to_text(inventory.gateway)}});
  }

  // The one for the speed of all of its links, or else the first.
  std::string hwsku() const {
    const auto& skus = model_.platform.sonic.skus;
    for (const auto& sku : skus) {
      if (std::ranges::all_of(ports_,
                              [&](const PanelPort& port) { return port.speed == sku.speed; })) {
        return sku.name;
      }
    }
    return skus.empty() ? "" : skus.front().name;
  }

  void metadata() {
    // Until hash_seed.json is loaded, the type picks the seed: 0, 10 or 25.
    constexpr std::array kTypes{"ToRRouter", "LeafRouter", "SpineRouter"};
    const Device& device = fabric_.devices[routing_.device];
    const int type =
        fabric_.networks[device.network].has_equal_hash_seeds ? 0 : std::min(device.tier, 3) - 1;
    db_.add("DEVICE_METADATA", "localhost",
            {{"hostname", routing_.hostname},
             {"platform", model_.platform.sonic.name},
             {"hwsku", hwsku()},
             {"type", kTypes[type]},
             {"bgp_asn", std::to_string(routing_.asn)},
             {"buffer_model", "traditional"},
             // The first keeps SONiC from writing over frr.conf, and the second starts bfdd.
             {"docker_routing_config_mode", "split-unified"},
             {"frr_mgmt_framework_config", "true"}});
  }

  std::string alias(const PanelPort& port) const {
    if (&listed_ != &fabric_ && !fabric_.port_names.contains(routing_.ports.front().arc)) {
      return panel_name(port, model_, NetworkOs::plain_linux);
    }
    const std::string cage = fmt::format("etp{}", port.port + 1);
    return port.legs == 1 ? cage : cage + static_cast<char>('a' + port.leg);
  }

  std::string lanes(const PanelPort& port) const {
    const auto& [firsts, where] = model_.platform.sonic.first_lanes;
    if (!firsts.empty() && port.port >= std::ssize(firsts)) {
      throw InfeasibleError({"unsupported", where,
                             fmt::format("sonic.first_lanes has {}, and {} has more",
                                         counted(std::ssize(firsts), "port"), switch_title(model_)),
                             "give the first lane of every port"});
    }
    const int whole = lanes_per_port(model_);
    const int own = whole / port.legs;
    const int first = (firsts.empty() ? port.port * whole : firsts[port.port]) + port.leg * own;
    return fmt::to_string(fmt::join(std::views::iota(first, first + own), ","));
  }

  // IEEE 802.3 has Reed-Solomon from 100G, and on every lane of 50G or more.
  bool needs_fec(const PanelPort& port) const {
    const int own_lanes = lanes_per_port(model_) / port.legs;
    return port.speed >= gbps(100) || port.speed >= gbps(50) * own_lanes;
  }

  void add_port(const PanelPort& port) {
    const std::string name = panel_name(port, model_, NetworkOs::sonic);
    const RoutedPort* cabled = port.cabled;
    db_.add("PORT", name,
            {{"alias", alias(port)},
             {"index", std::to_string(port.port + 1)},
             {"subport", std::to_string(port.legs == 1 ? 0 : port.leg + 1)},
             {"lanes", lanes(port)},
             {"speed", sonic_speed(port.speed)},
             {"fec", needs_fec(port) ? "rs" : ""},
             {"mtu", std::to_string(cabled ? cabled->mtu : routing_.settings.switch_mtu.value)},
             {"admin_status", cabled ? "up" : "down"},
             {"description", cabled ? cabled->description : ""}});
    if (port.leg == 0) {
      db_.add("BREAKOUT_CFG", name, {{"brkout_mode", breakout_mode(port, model_)}});
    }
  }

  // SONiC removes a port that has no row, so an empty one is split like the last before it.
  void whole_panel() {
    int next = 0;
    const auto add_empty_ports = [&](int end, const PanelPort& like) {
      for (; next < end; ++next) {
        for (int leg = 0; leg < like.legs; ++leg) {
          add_port({next, leg, like.legs, like.speed});
        }
      }
    };
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      add_empty_ports(ports_[i].port, ports_[i == 0 ? 0 : i - 1]);
      add_port(ports_[i]);
      next = ports_[i].port + 1;
    }
    if (!ports_.empty()) {
      add_empty_ports(model_.ports.value, ports_.back());
    }
  }

  void addresses(std::string_view table, std::string_view name, const DualPrefix& own) {
    if (own.ipv4) {
      db_.add(table, fmt::format("{}|{}", name, to_text(*own.ipv4)));
    }
    if (own.ipv6) {
      db_.add(table, fmt::format("{}|{}", name, to_text(*own.ipv6)));
    }
  }

  void interfaces() {
    db_.add("LOOPBACK_INTERFACE", "Loopback0");
    addresses("LOOPBACK_INTERFACE", "Loopback0", routing_.loopback);
    const bool has_srv6 = plans_.srv6_of(routing_.device).sids.has_value();
    for (const RoutedPort& port : routing_.ports) {
      db_.add("DEVICE_NEIGHBOR", port.name,
              {{"name", plain_name(fabric_.devices[fabric_.head(port.arc).device].name)},
               {"port", interface_name(fabric_, reversed(port.arc))}});
      if (port.faces_host && routing_.settings.overlay.value == Overlay::evpn_bridged) {
        continue;
      }
      const bool needs_link_local = !port.addresses.ipv6 && (has_srv6 || !port.addresses.ipv4);
      db_.add("INTERFACE", port.name,
              {{"vrf_name", port.tenant == kNoLabel ? "" : tenant_vrf(fabric_, port.tenant).name},
               {"ipv6_use_link_local_only", needs_link_local ? "enable" : ""}});
      addresses("INTERFACE", port.name, port.addresses);
      if (port.faces_host && plans_.srv6_of(routing_.device).has_nic_headends) {
        const Ipv6Prefix next_hop{next_hop_address(plans_, link_of(port.arc)), 128};
        addresses("INTERFACE", port.name, {std::nullopt, next_hop});
      }
    }
  }

  const Plans& plans_;
  /// Null without an inventory.
  const ManagedDevice* managed_;
  const Fabric& fabric_;
  const Fabric& listed_;
  const SwitchRouting& routing_;
  const SwitchSpec& model_;
  std::vector<PanelPort> ports_;
  ConfigDb db_;
};

void warn_of_guessed_platforms(const Network& network, Warnings& warnings) {
  for (const Tier& tier : network.tiers) {
    const SwitchSpec& model = tier.model;
    std::string cause = fmt::format(
        "SONiC's platform for {} is unknown: config_db.json has no hwsku, and its port names and "
        "lanes are a guess, {} a port counted from 0",
        switch_title(model), counted(lanes_per_port(model), "lane"));
    if (model.platform.sonic.skus.empty() &&
        std::ranges::count(warnings, cause, &Diagnostic::cause) == 0) {
      warnings.push_back({"guessed_platform", model.where, std::move(cause),
                          "name a switch such as sn5600 or 7060x6-64pe, or give it 'lanes' and "
                          "'sonic: {platform, hwsku, first_lanes}'"});
    }
  }
}

// No `frr_version` is new enough: 8.4 has no static SIDs, and 10.3 no uA.
void warn_of_frr_for_sids(const Network& network, Warnings& warnings) {
  const auto& [version, where] = network.settings.frr_version;
  warnings.push_back(
      {"needs_newer_frr", where.file.empty() ? network.load_balancing.where : where,
       fmt::format("the {} network's frr-sonic.conf needs FRR 10.4 or later for its SIDs; "
                   "FRR {}, its frr_version, rejects {}",
                   network.name, row_of(kFrrVersions, version).name,
                   version == FrrVersion::v8_4 ? "usid, static-sids and uA" : "uA"),
       "run SONiC 202511 or later, and check it with vtysh -c 'show version'"});
}

}  // namespace

std::vector<File> render_sonic_target(const Plans& plans, Warnings& warnings, Progress& progress) {
  const std::vector<NetworkId> networks = networks_for_system(plans, NetworkOs::sonic, warnings);
  // SONiC takes no names but its own, so a spec without `os` is rendered as if it had said so.
  std::optional<Fabric> renamed;
  for (const NetworkId id : networks) {
    const Network& network = plans.fabric.networks[id];
    warn_of_guessed_platforms(network, warnings);
    if (plans.srv6[index_of(id)].sids) {
      warn_of_frr_for_sids(network, warnings);
    }
    if (network.settings.os.value != NetworkOs::sonic) {
      (renamed ? *renamed : renamed.emplace(plans.fabric)).networks[id].settings.os.value =
          NetworkOs::sonic;
      warnings.push_back(
          {"port_names_differ", plans.spec.network_at(index_of(id)).where,
           fmt::format("{}.os is not set, so the cable lists say swp1 where these configs say "
                       "Ethernet0; each port's alias is its name in the lists",
                       network.name),
           "set 'os: sonic', which gives every file SONiC's names"});
    }
  }
  const Plans own{plans.spec,   renamed ? *renamed : plans.fabric,
                  plans.plant,  plans.addresses,
                  plans.qos,    plans.drained,
                  plans.routes, plans.srv6};
  // The `dhcp` target tells of the inventory's gaps.
  Warnings gaps;
  const std::vector<ManagedDevice> managed = plan_management(plans.spec, plans.fabric, gaps);
  return files_of_switches(own, networks, progress, [&](const SwitchRouting& routing) {
    const auto found = std::ranges::lower_bound(managed, routing.device, {}, &ManagedDevice::id);
    return SonicSwitch(own, plans.fabric, routing, found == managed.end() ? nullptr : &*found)
        .files();
  });
}

}  // namespace railfab
