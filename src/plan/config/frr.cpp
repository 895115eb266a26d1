#include "plan/config/frr.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "model/fabric/naming.h"

namespace railfab {
namespace {

// Three misses at 300 ms: FRR's defaults, since bfdd runs in software and shares the CPU.
constexpr std::string_view kBfdSection = R"(bfd
 profile fabric
  detect-multiplier 3
  receive-interval 300
  transmit-interval 300
 exit
 !
exit
!
)";

class FrrWriter {
 public:
  FrrWriter(const Fabric& fabric, const AddressPlan& addresses, DeviceId id)
      : fabric_(fabric), addresses_(addresses), id_(id), is_leaf_(fabric.devices[id].tier == 1) {}

  std::string write() {
    line("! Written by railfab. To change it, change the spec and build again.");
    line("frr defaults datacenter");
    line("hostname {}", plain_name(fabric_.devices[id_].name));
    line("log syslog informational");
    line("ip forwarding");
    line("service integrated-vtysh-config");
    line("!");
    interfaces();
    filters();
    text_ += kBfdSection;
    bgp();
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  bool faces_host(ArcId arc) const { return fabric_.is_host(fabric_.head(arc).device); }

  // Up-down routing has no use for links within a tier.
  bool has_session(ArcId arc) const {
    const bool sideways = !fabric_.rises(arc) && !fabric_.rises(reversed(arc));
    return !faces_host(arc) &&
           (!sideways ||
            fabric_.networks[fabric_.devices[id_].network].routing != RoutingRule::up_down);
  }

  // A link list's port name stays as it is, unless it would not be one word to FRR.
  std::string interface_name(ArcId arc) const {
    const std::string name = port_name(fabric_, arc);
    const bool is_word = plain_name(name) == replace_all(replace_all(name, "/", "-"), ":", "-");
    return is_word ? name : plain_name(name);
  }

  void interfaces() {
    line("interface lo\n ip address {}/32\nexit\n!", to_text(addresses_.loopback(id_)));
    for (const ArcId arc : fabric_.arcs_from(id_)) {
      line("interface {}", interface_name(arc));
      // vtysh would take a '?' for a request for help.
      line(" description {:.79}", replace_all(device_and_port(fabric_, reversed(arc)), "?", "_"));
      if (faces_host(arc)) {
        line(" ip address {}/31", to_text(addresses_.gateway_address(link_of(arc))));
      }
      line("exit\n!");
    }
  }

  // Only the plan's own addresses enter BGP, and never the management port's.
  void filters() {
    line("ip prefix-list LOCAL seq 10 permit {}/32", to_text(addresses_.loopback(id_)));
    if (is_leaf_) {
      line("ip prefix-list LOCAL seq 20 permit {} le 32", to_text(addresses_.host_block(id_)));
    }
    line("!\nroute-map LOCAL permit 10\n match ip address prefix-list LOCAL\nexit\n!");
  }

  void bgp() {
    line("router bgp {}", addresses_.asn(id_));
    line(" bgp router-id {}", to_text(addresses_.loopback(id_)));
    line(" bgp bestpath as-path multipath-relax");
    line(" neighbor FABRIC peer-group");
    line(" neighbor FABRIC remote-as external");
    line(" neighbor FABRIC bfd");
    line(" neighbor FABRIC bfd profile fabric");
    line(" neighbor FABRIC capability extended-nexthop");
    int peers = 0;
    for (const ArcId arc : fabric_.arcs_from(id_)) {
      if (has_session(arc)) {
        line(" neighbor {} interface peer-group FABRIC", interface_name(arc));
        ++peers;
      }
    }
    line(" !\n address-family ipv4 unicast");
    // A block of one /31 is its own summary.
    if (is_leaf_ && addresses_.host_block(id_).length < 31) {
      line("  aggregate-address {} summary-only", to_text(addresses_.host_block(id_)));
    }
    line("  redistribute connected route-map LOCAL");
    line("  maximum-paths {}", peers > 64 ? kMostFrrPaths : 64);
    line(" exit-address-family\nexit\n!");
  }

  const Fabric& fabric_;
  const AddressPlan& addresses_;
  DeviceId id_;
  bool is_leaf_;
  std::string text_;
};

}  // namespace

std::string render_frr(const Fabric& fabric, const AddressPlan& addresses, DeviceId switch_id) {
  return FrrWriter(fabric, addresses, switch_id).write();
}

}  // namespace railfab
