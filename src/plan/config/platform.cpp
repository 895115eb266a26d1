#include "plan/config/platform.h"

#include <fmt/core.h>

#include <cmath>

#include "core/parallel.h"
#include "core/random.h"
#include "model/fabric/naming.h"
#include "model/spec/settings_keys.h"
#include "plan/routing/adaptive_routing.h"

namespace railfab {
namespace {

[[noreturn]] void refuse_on_platform(const Position& where, std::string cause, std::string fix) {
  throw InfeasibleError({"unsupported", where, std::move(cause), std::move(fix)});
}

/// Holds one network against a system and its switches' entries in the catalogue.
class PlatformCheck {
 public:
  PlatformCheck(const Plans& plans, NetworkId id, NetworkOs os, Warnings& warnings)
      : plans_(plans),
        network_(plans.fabric.networks[id]),
        settings_(network_.settings),
        os_(os),
        warnings_(warnings) {}

  void run() {
    for (const Tier& tier : network_.tiers) {
      check_box(tier.model);
    }
    check_hostnames();
    check_bfd();
    check_balancer();
    if (settings_.overlay.value == Overlay::srv6) {
      refuse_on_platform(settings_.overlay.where,
                         fmt::format("{} cannot do {}: it has no table that puts packets into "
                                     "SRv6",
                                     system_title(os_), overlay_key()),
                         "use 'overlay: evpn', or 'os: linux'");
    }
    if (has_evpn(network_)) {
      require_feature(network_.tiers.front().model, ChipFeature::vxlan, overlay_key(),
                      settings_.overlay.where);
    }
    check_paths();
  }

 private:
  std::string overlay_key() const {
    return fmt::format("'{}.overlay: {}'", network_.name,
                       row_of(kOverlays, settings_.overlay.value).name);
  }
  std::string balancer_key() const {
    return fmt::format("'{}.load_balancing: {}'", network_.name,
                       row_of(kLoadBalancers, network_.load_balancing.value).name);
  }

  void check_box(const SwitchSpec& model) const {
    const SwitchPlatform& platform = model.platform;
    if (platform.systems && std::ranges::count(*platform.systems, os_) == 0) {
      refuse_on_platform(
          settings_.os.where.file.empty() ? model.where : settings_.os.where,
          fmt::format("{} does not run {}", switch_title(model), system_title(os_)),
          fmt::format("change {0}.os or {0}.switch, or add it to the switch's 'systems'",
                      network_.name));
    }
    // The most that sonic-port.yang allows, whatever the chip.
    constexpr int kMostSonicMtu = 9216;
    const int most =
        os_ == NetworkOs::sonic ? std::min(platform.most_mtu, kMostSonicMtu) : platform.most_mtu;
    for (const auto& [key, mtu] :
         {std::pair{"mtu", settings_.mtu}, std::pair{"switch_mtu", settings_.switch_mtu}}) {
      if (mtu.value > most) {
        refuse_on_platform(
            mtu.where.file.empty() ? model.where : mtu.where,
            fmt::format("{}.{} is {}, and under {} {} takes at most {}", network_.name, key,
                        mtu.value, system_title(os_), switch_title(model), most),
            fmt::format("set it to {} or less", most));
      }
    }
  }

  void check_hostnames() const {
    // sonic-types.yang's limit, and RFC 1123's for a label.
    constexpr std::size_t kLongestHostname = 63;
    for (const DeviceId id : network_.switches) {
      const std::string& name = plans_.fabric.devices[id].name;
      if (plain_name(name).size() > kLongestHostname) {
        const Position& os = settings_.os.where;
        refuse_on_platform(os.file.empty() ? model_of_switch(plans_.fabric, id).where : os,
                           fmt::format("{} is too long for a hostname under {}", in_quotes(name),
                                       system_title(os_)),
                           fmt::format("name it with {} characters or fewer", kLongestHostname));
      }
    }
  }

  // The spec's reader refuses it where `os` is set, so this is for a network that leaves it open.
  void check_bfd() const {
    const BfdSpec& bfd = settings_.bfd;
    if (os_ == NetworkOs::cumulus && bfd.is_on && bfd.interval < kLeastNvueBfdInterval) {
      refuse_on_platform(
          plans_.spec.network_at(index_of(plans_.fabric.devices[network_.switches.first].network))
              .where,
          fmt::format("{}.bfd.interval is {}ms, which Cumulus Linux does not take", network_.name,
                      bfd.interval.count()),
          fmt::format("use {}ms to 60s", kLeastNvueBfdInterval.count()));
    }
  }

  void require_feature(const SwitchSpec& model, ChipFeature feature, const std::string& key,
                       const Position& where) {
    const auto& features = model.platform.features;
    const std::string_view name = row_of(kChipFeatures, feature).name;
    if (features && std::ranges::count(*features, feature) == 0) {
      refuse_on_platform(where,
                         fmt::format("{} needs {}, which {} lacks", key, name, switch_title(model)),
                         "change the key or the switch, or add it to the switch's 'features'");
    }
    std::string doubt = fmt::format("{} needs {}, and the catalogue does not say whether {} has it",
                                    key, name, switch_title(model));
    if (!features && std::ranges::count(warnings_, doubt, &Diagnostic::cause) == 0) {
      warnings_.push_back({"unknown_feature", where, std::move(doubt),
                           "list its 'features', or name a catalogue switch"});
    }
  }

  void check_balancer() {
    switch (network_.load_balancing.value) {
      case LoadBalancing::ecmp:
      case LoadBalancing::weighted:
      case LoadBalancing::nic_spray:
      case LoadBalancing::srv6:
      case LoadBalancing::srv6_spray:
        return;
      case LoadBalancing::adaptive:
        if (os_ == NetworkOs::cumulus) {
          check_adaptive_routing();
          return;
        }
        break;
      default:
        break;
    }
    refuse_on_platform(
        network_.load_balancing.where,
        fmt::format("{} has no setting for {}", system_title(os_), balancer_key()),
        os_ == NetworkOs::cumulus
            ? "use ecmp, weighted, adaptive or nic-spray"
            : "use ecmp, weighted, nic-spray, srv6 or srv6-spray; 'os: cumulus' has adaptive");
  }

  void check_adaptive_routing() {
    const Position& where = network_.load_balancing.where;
    for (const Tier& tier : network_.tiers) {
      require_feature(tier.model, ChipFeature::adaptive_routing, balancer_key(), where);
    }
    if (const auto obstacle = speed_without_adaptive_routing(plans_.fabric, network_)) {
      refuse_on_platform(where, obstacle->cause, obstacle->fix);
    }
  }

  void check_paths() {
    const LoadBalancing balancer = network_.load_balancing.value;
    const bool is_planned =
        balancer == LoadBalancing::srv6 || balancer == LoadBalancing::srv6_spray;
    const Srv6Network& srv6 = plans_.srv6_of(network_.switches.first);
    const Position& where = network_.load_balancing.where;
    const auto& headend = plans_.spec.paths.headend;
    if (srv6.has_leaf_headends || srv6.has_pinned_routes) {
      refuse_on_platform(headend.where.file.empty() ? where : headend.where,
                         fmt::format("{} has no table for planned routes, which switches hold "
                                     "unless paths.headend is nic",
                                     system_title(os_)),
                         "set 'paths.headend: nic', or 'os: linux'");
    }
    if (!srv6.sids) {
      return;
    }
    const std::string key = is_planned ? balancer_key() : "a planned path";
    if (os_ == NetworkOs::cumulus) {
      refuse_on_platform(where,
                         fmt::format("{} needs leaves that decapsulate SRv6, and Cumulus Linux "
                                     "has only uN and uA",
                                     key),
                         "set 'os: sonic', or use 'load_balancing: adaptive'");
    }
    for (const Tier& tier : network_.tiers) {
      require_feature(tier.model, ChipFeature::srv6, key, where);
    }
  }

  const Plans& plans_;
  const Network& network_;
  const NetworkSettings& settings_;
  NetworkOs os_;
  Warnings& warnings_;
};

[[noreturn]] void refuse_without_networks(const Plans& plans, NetworkOs os) {
  const Network& backend = plans.fabric.networks[kBackend];
  const auto& [own, where] = backend.settings.os;
  const std::string_view name = row_of(kNetworkSystems, os).name;
  if (!plans.addresses.covers(kBackend)) {
    refuse_on_platform(plans.spec.backend.technology.where,
                       fmt::format("{} does not run on InfiniBand", system_title(os)),
                       "use --target opensm");
  }
  if (!plans.addresses.runs_bgp(kBackend)) {
    refuse_on_platform(plans.spec.backend.topology.where,
                       fmt::format("{} routes by BGP, which cannot express a {}'s routing",
                                   system_title(os), backend.topology),
                       "use a Clos");
  }
  refuse_on_platform(where,
                     fmt::format("no network runs {}: backend.os is {}", system_title(os),
                                 row_of(kNetworkSystems, own).name),
                     fmt::format("set it to {}, and make the cable lists again: it decides the "
                                 "ports' names",
                                 name));
}

}  // namespace

std::string_view system_title(NetworkOs os) {
  return os == NetworkOs::sonic ? "SONiC" : "Cumulus Linux";
}

std::vector<NetworkId> networks_for_system(const Plans& plans, NetworkOs os, Warnings& warnings) {
  std::vector<NetworkId> chosen;
  std::vector<NetworkId> open;
  for (const NetworkId id : plans.fabric.networks.ids()) {
    const auto& [own, where] = plans.fabric.networks[id].settings.os;
    if (plans.addresses.runs_bgp(id) && (own == os || where.file.empty())) {
      (own == os ? chosen : open).push_back(id);
    }
  }
  if (chosen.empty()) {
    chosen = std::move(open);
  }
  if (chosen.empty()) {
    refuse_without_networks(plans, os);
  }
  for (const NetworkId id : chosen) {
    PlatformCheck(plans, id, os, warnings).run();
  }
  plans.qos.check();
  return chosen;
}

std::vector<File> files_of_switches(
    const Plans& plans, std::span<const NetworkId> networks, Progress& progress,
    const std::function<std::vector<File>(const SwitchRouting&)>& render) {
  std::vector<File> files;
  for (const NetworkId id : networks) {
    const auto switches = plans.fabric.networks[id].switches;
    std::vector<std::vector<File>> by_switch(switches.size());
    parallel_for(by_switch.size(), 0, [&](std::size_t index) {
      progress.check();
      const SwitchRouting routing = switch_routing(plans, switches[index]);
      by_switch[index] = render(routing);
      for (File& file : by_switch[index]) {
        file.path = fmt::format("{}/{}", routing.hostname, file.path);
      }
    });
    for (std::vector<File>& own : by_switch) {
      std::ranges::move(own, std::back_inserter(files));
    }
  }
  return files;
}

int cable_metres(const Plans& plans, ArcId port) {
  return std::max(1, static_cast<int>(std::ceil(plans.plant.length(link_of(port)).count)));
}

int ecn_percent(const EcnCurve& curve) {
  return std::max(1, static_cast<int>(std::lround(curve.pmax * 100)));
}

std::chrono::milliseconds watchdog_poll(const PfcWatchdog& watchdog) {
  // The longest that sonic-pfcwd.yang allows.
  return std::min({watchdog.detect, watchdog.restore, std::chrono::milliseconds{1000}});
}

std::uint32_t ecmp_seed(const Fabric& fabric, DeviceId switch_id) {
  const Device& device = fabric.devices[switch_id];
  return fabric.networks[device.network].has_equal_hash_seeds
             ? 1
             : static_cast<std::uint32_t>(hash_name(device.name) >> 33 | 1);
}

}  // namespace railfab
