#include <fmt/format.h>

#include <unordered_set>

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"
#include "plan/config/renderers.h"

namespace railfab {
namespace {

// A Linux bridge has 1,023 ports, and Docker's management network is one.
constexpr std::int64_t kMostManagedContainers = 1000;

// The default management subnet lies within the loopbacks' pool; this is RFC 2544's, for tests.
constexpr std::string_view kClabHead =
    R"(# Written by railfab. In this folder, run: containerlab deploy -t fabric.clab.yml
name: "{}"
mgmt:
  network: railfab
  ipv4-subnet: 198.18.0.0/16
topology:
  nodes:
)";

class ClabWriter {
 public:
  ClabWriter(const Plans& plans, const std::vector<File>& files)
      : plans_(plans), fabric_(plans.fabric) {
    for (const File& file : files) {
      paths_.insert(file.path);
    }
  }

  std::string write(Warnings& warnings) {
    std::vector<DeviceId> nodes;
    for (const DeviceId id : fabric_.devices.ids()) {
      if (std::ranges::any_of(fabric_.arcs_from(id), [&](ArcId arc) { return is_wired(arc); })) {
        nodes.push_back(id);
      }
    }
    const bool is_managed = std::ssize(nodes) <= kMostManagedContainers;
    if (!is_managed) {
      warnings.push_back({.code = "large_lab",
                          .cause = fmt::format("a lab of {} gets no management network, and few "
                                               "machines can run it",
                                               counted(std::ssize(nodes), "container")),
                          .fix = "render a smaller one, as with --set servers.count=8"});
    }
    text_ = fmt::format(kClabHead, plain_name(fabric_.name).substr(0, 40));
    for (const DeviceId id : nodes) {
      node(id, is_managed);
    }
    line("  links:");
    for (const LinkId link : fabric_.links.ids()) {
      if (is_wired(upward(link))) {
        line(R"(    - endpoints: ["{}", "{}"])", endpoint(upward(link)), endpoint(downward(link)));
      }
    }
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  bool is_wired(ArcId arc) const {
    return plans_.addresses.covers(fabric_.network_of(link_of(arc)));
  }

  std::string endpoint(ArcId arc) const {
    return plain_name(fabric_.devices[fabric_.tail(arc).device].name) + ':' +
           linux_interface_name(plans_.spec, fabric_, arc);
  }

  void node(DeviceId id, bool is_managed) {
    const std::string name = plain_name(fabric_.devices[id].name);
    const auto arcs = fabric_.arcs_from(id);
    const Network& network = fabric_.networks[fabric_.network_of(link_of(arcs.front()))];
    // Hosts take the same image for its iproute2: BusyBox's ip has no -batch.
    line("    \"{}\":\n      kind: linux\n      image: quay.io/frrouting/frr:{}", name,
         network.settings.frr_version.value == FrrVersion::v8_4 ? "8.4.1" : "10.3.1");
    if (!is_managed || std::ranges::any_of(arcs, [&](ArcId arc) {
          return linux_interface_name(plans_.spec, fabric_, arc) == "eth0";
        })) {
      line("      network-mode: none");
    }
    if (fabric_.is_host(id)) {
      line("      entrypoint: /bin/sleep\n      cmd: infinity");
    }
    line("      binds:");
    if (!fabric_.is_host(id)) {
      line("        - {0}/daemons:/etc/frr/daemons\n        - {0}/frr.conf:/etc/frr/frr.conf",
           name);
    }
    line("        - {}:/railfab:ro\n      exec:", name);
    for (const char* script : {"links.sh", "overlay.sh", "network.sh", "srv6.sh"}) {
      if (paths_.contains(name + '/' + script)) {
        line("        - sh /railfab/{}", script);
      }
    }
  }

  const Plans& plans_;
  const Fabric& fabric_;
  std::unordered_set<std::string> paths_;
  std::string text_;
};

void require_routed_ethernet(const Plans& plans) {
  bool has_ethernet = false;
  for (const NetworkId id : plans.fabric.networks.ids()) {
    const Network& network = plans.fabric.networks[id];
    has_ethernet = has_ethernet || plans.addresses.covers(id);
    if (plans.addresses.covers(id) && !plans.addresses.runs_bgp(id)) {
      throw InfeasibleError(
          {"unsupported", plans.spec.network_at(index_of(id)).topology.where,
           fmt::format("the lab's switches run BGP, which cannot route the {} network, a {}",
                       network.name, network.topology),
           "use a Clos topology, or draw this one with --target graphviz"});
    }
  }
  if (!has_ethernet) {
    throw InfeasibleError({"unsupported", plans.spec.backend.technology.where,
                           "containerlab has no InfiniBand",
                           "give ibsim the topology.net of --target opensm"});
  }
}

}  // namespace

std::vector<File> render_containerlab_target(const Plans& plans, Warnings& warnings,
                                             Progress& progress) {
  require_routed_ethernet(plans);
  std::vector<File> files = render_frr_target(plans, warnings, progress);
  std::ranges::move(render_hosts_target(plans, warnings, progress), std::back_inserter(files));
  files.push_back({"fabric.clab.yml", ClabWriter(plans, files).write(warnings)});
  return files;
}

}  // namespace railfab
