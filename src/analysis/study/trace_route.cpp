#include "analysis/study/trace_route.h"

#include <fmt/core.h>

#include "analysis/study/fault_names.h"
#include "core/random.h"
#include "model/fabric/naming.h"
#include "plan/routing/ecmp.h"
#include "plan/routing/path_picker.h"
#include "plan/routing/port_ranges.h"
#include "plan/workload/flow_file.h"

namespace railfab {
namespace {

/// The ports by which a packet leaves one host and enters the other.
struct PortChoice {
  NicId sending{};
  NicId receiving{};
  LinkId out{};
  LinkId in{};
  /// The sending NIC's ports that would do.
  int ways = 0;
};

std::optional<std::string> dead_end_of(const RouteTracer& tracer) {
  for (const TraceEnd* end : {&tracer.from, &tracer.to}) {
    if (end->is_gpu() && !tracer.conditions.is_up(end->gpu)) {
      return fmt::format("GPU {} is down.", end->name);
    }
  }
  return std::nullopt;
}

TraceHop scale_up_hop(const Fabric& fabric, GpuId from, GpuId to) {
  const ScaleUpSpec& link = fabric.servers.scale_up;
  return {HopKind::scale_up, gpu_label(fabric, from), gpu_label(fabric, to), link.latency,
          link.is_mesh ? link.bandwidth / std::max(link.gpus.value - 1, 1) : link.bandwidth};
}

class NetworkWalk {
 public:
  NetworkWalk(const RouteTracer& tracer, const Plant& plant, const Forwarding& forwarding)
      : tracer_(tracer),
        fabric_(tracer.cluster.fabric),
        plant_(plant),
        id_(forwarding.network),
        network_(fabric_.networks[id_]),
        forwarding_(forwarding),
        between_gpus_(id_ == kBackend && tracer.from.is_gpu() && tracer.to.is_gpu()),
        route_{.domain = network_.name, .network = network_.name} {}

  TracedRoute walk(bool pxn) {
    const bool must_stay_on_rail = between_gpus_ && network_.cross_rail == CrossRail::impossible;
    GpuId sender = tracer_.from.gpu;
    if (between_gpus_ && (pxn || must_stay_on_rail)) {
      sender = gpu_on_rail_of(fabric_, sender, tracer_.to.gpu);
    }
    const auto sending = nics_by_preference(tracer_.from, sender);
    const auto receiving = nics_by_preference(tracer_.to, tracer_.to.gpu);
    const auto ports = must_stay_on_rail ? ports_between(sending.front(), receiving.front())
                                         : first_joined(sending, receiving, pxn);
    if (!ports) {
      route_.notes.push_back(why_no_way(sending.front(), receiving.front()) +
                             (must_stay_on_rail ? ", and nothing joins the rails." : "."));
      return route_;
    }
    if (between_gpus_ &&
        (ports->sending != sending.front() || ports->receiving != receiving.front())) {
      route_.notes.push_back(why_no_way(sending.front(), receiving.front()) +
                             ". This is the way after a restart.");
    }
    leave(*ports, sender);
    if (route_.pxn && ports->sending == sending.front()) {
      route_.notes.emplace_back(must_stay_on_rail
                                    ? "Nothing joins the rails, so it changes rail in the sender."
                                    : "PXN: it changes to the receiver's rail in the sender.");
    }
    cross(*ports);
    arrive(*ports);
    return route_;
  }

 private:
  DeviceId leaf_of(LinkId host_link) const { return fabric_.links[host_link].b.device; }
  bool is_gpus_network(const TraceEnd& end) const { return id_ == kBackend && end.is_gpu(); }

  // The nearest to `gpu` first. On the backend, another GPU's NIC is reached over scale-up.
  std::vector<NicId> nics_by_preference(const TraceEnd& end, GpuId gpu) const {
    const auto all = fabric_.nics_of(end.host, id_);
    const std::size_t nearest =
        end.is_gpu() ? index_of(gpu) % fabric_.servers.gpus * all.size() / fabric_.servers.gpus : 0;
    std::vector<NicId> nics{all[nearest]};
    for (std::size_t i = 1; i < all.size(); ++i) {
      const NicId nic = all[(nearest + i) % all.size()];
      if (!is_gpus_network(end) ||
          (fabric_.scale_up_domain(gpu_beside(nic, gpu)) == fabric_.scale_up_domain(gpu) &&
           tracer_.conditions.is_up(gpu_beside(nic, gpu)))) {
        nics.push_back(nic);
      }
    }
    // PXN needs the GPU in between.
    if (is_gpus_network(end) && !tracer_.conditions.is_up(gpu_beside(nics.front(), gpu)) &&
        nics.size() > 1) {
      nics.erase(nics.begin());
    }
    return nics;
  }

  GpuId gpu_beside(NicId nic, GpuId preferred) const {
    return fabric_.nics_of(preferred).contains(nic) ? preferred : fabric_.gpu_of(nic);
  }

  std::optional<PortChoice> ports_between(NicId sending, NicId receiving) const {
    const Conditions& conditions = tracer_.conditions;
    const auto outs = fabric_.nics[sending].links;
    const auto ins = fabric_.nics[receiving].links;
    std::optional<PortChoice> choice;
    for (std::size_t plane = 0; plane < outs.size(); ++plane) {
      for (std::size_t shift = 0; shift < ins.size(); ++shift) {
        const LinkId out = outs[plane];
        const LinkId in = ins[(plane + shift) % ins.size()];
        if (conditions.is_up(out) && conditions.is_up(in) &&
            forwarding_.connects(leaf_of(out), leaf_of(in))) {
          choice = choice.value_or(PortChoice{sending, receiving, out, in});
          ++choice->ways;
          break;
        }
      }
    }
    return choice;
  }

  std::optional<PortChoice> first_joined(std::vector<NicId> sending,
                                         const std::vector<NicId>& receiving, bool pxn) const {
    for (const NicId target : receiving) {
      if (between_gpus_ && pxn && target != receiving.front()) {
        std::ranges::stable_partition(sending, [&](NicId nic) {
          return fabric_.nics[nic].rail == fabric_.nics[target].rail;
        });
      }
      for (const NicId source : sending) {
        if (const auto ports = ports_between(source, target)) {
          return ports;
        }
      }
    }
    return std::nullopt;
  }

  std::string why_no_way(NicId sending, NicId receiving) const {
    for (const NicId nic : {sending, receiving}) {
      bool has_live_link = false;
      for (const LinkId link : fabric_.nics[nic].links) {
        has_live_link = has_live_link || tracer_.conditions.is_up(link);
      }
      if (!has_live_link) {
        return nic_label(fabric_, nic) + " has no link";
      }
    }
    return fmt::format("No route leads from {} to {}", nic_label(fabric_, sending),
                       nic_label(fabric_, receiving));
  }

  void leave(const PortChoice& ports, GpuId sender) {
    const TraceEnd& from = tracer_.from;
    const ServerSpec& server = tracer_.cluster.spec.servers;
    std::string at = from.name;
    if (is_gpus_network(from) && !fabric_.nics_of(from.gpu).contains(ports.sending)) {
      route_.pxn = true;
      route_.hops.push_back(scale_up_hop(fabric_, from.gpu, gpu_beside(ports.sending, sender)));
      at = route_.hops.back().to;
    }
    const std::string nic = nic_label(fabric_, ports.sending);
    route_.hops.push_back({HopKind::pcie, at, nic, server.pcie_latency});
    route_.hops.push_back({.kind = HopKind::nic,
                           .from = nic,
                           .latency = server.nic_latency,
                           .next_hops = ports.ways});
  }

  void arrive(const PortChoice& ports) {
    const TraceEnd& to = tracer_.to;
    const ServerSpec& server = tracer_.cluster.spec.servers;
    const std::string nic = nic_label(fabric_, ports.receiving);
    const GpuId first = is_gpus_network(to) ? gpu_beside(ports.receiving, to.gpu) : to.gpu;
    route_.hops.push_back({HopKind::nic, nic, "", server.nic_latency});
    route_.hops.push_back({HopKind::pcie, nic,
                           first == to.gpu ? to.name : gpu_label(fabric_, first),
                           server.pcie_latency});
    if (first != to.gpu) {
      route_.hops.push_back(scale_up_hop(fabric_, first, to.gpu));
    }
  }

  // --lb is for the backend; the other networks keep their own.
  const LoadBalancer& balancer() const {
    return load_balancer_for(network_, id_ == kBackend && tracer_.load_balancing
                                           ? *tracer_.load_balancing
                                           : network_.load_balancing);
  }

  Path planned_path(const PortChoice& ports, const Steering& steering) const {
    const std::array flows{JobFlow{.from = ports.out,
                                   .to = ports.in,
                                   .bytes = 1,
                                   .tenant = fabric_.devices[tracer_.from.host].tenant}};
    Progress progress;
    const PlannedPaths set = steer(forwarding_, flows, steering, {}, progress).paths;
    const AddressPlan& addresses = tracer_.cluster.addresses;
    const FiveTuple tuple = roce_tuple(addresses.host_address(ports.out),
                                       addresses.host_address(ports.in), 0, draw(tracer_.seed, 0));
    const auto path = set[range_of_port(tuple.source_port, steering.paths_per_flow)];
    return {path.begin(), path.end()};
  }

  void add_sid_steps(const Path& path, LinkId to, const Steering& steering) {
    const SidPlan sids(fabric_, id_, steering.sid_block);
    encode_path(fabric_, sids, path, to, route_.sids);
    const std::vector<SidStep> steps = sid_steps(fabric_, sids, path, route_.sids);
    auto step = steps.begin();
    for (TraceHop& hop : route_.hops) {
      if (hop.kind == HopKind::network_switch) {
        hop.sid = *step++;
      }
    }
    route_.notes.push_back(
        fmt::format("The {} encapsulates, and the last leaf decapsulates into VRF {}.",
                    steering.headend == Headend::nic ? "NIC" : "first leaf",
                    fabric_.tenants[fabric_.devices[tracer_.to.host].tenant]));
  }

  // By the path of the only flow in the first trial of `simulate --flows`.
  void cross(const PortChoice& ports) {
    if (balancer().wrapping != LoadBalancer::Wrapping::srv6) {
      follow(ports,
             PathPicker(forwarding_, tracer_.cluster.addresses, balancer(), draw(tracer_.seed, 0))
                 .pick({ports.out, ports.in}));
      if (network_.valiant && leaf_of(ports.out) != leaf_of(ports.in)) {
        route_.notes.emplace_back("Valiant routing may detour; another --seed takes another way.");
      }
      return;
    }
    const Steering steering = steering_for(tracer_.cluster, id_, tracer_.steering,
                                           balancer().value == LoadBalancing::srv6_spray);
    const Path path = planned_path(ports, steering);
    follow(ports, path);
    if (!path.empty() && steering.headend != Headend::none) {
      add_sid_steps(path, ports.in, steering);
    }
  }

  void follow(const PortChoice& ports, const Path& path) {
    add_cable(upward(ports.out));
    for (const ArcId arc : path) {
      add_switch(arc, equal_next_hops(forwarding_, arc, leaf_of(ports.in)));
    }
    add_switch(downward(ports.in), 1);
  }

  void add_switch(ArcId leaving, int next_hops) {
    const DeviceId id = fabric_.tail(leaving).device;
    route_.hops.push_back({.kind = HopKind::network_switch,
                           .from = fabric_.devices[id].name,
                           .latency = network_.tiers[fabric_.devices[id].tier - 1].model.latency,
                           .next_hops = next_hops});
    add_cable(leaving);
  }

  void add_cable(ArcId arc) {
    if (const LinkId link = link_of(arc); !fabric_.is_internal(link)) {
      route_.hops.push_back({HopKind::cable, device_and_port(fabric_, arc),
                             device_and_port(fabric_, reversed(arc)), plant_.delay(link),
                             tracer_.conditions.rate(fabric_, link), plant_.length(link), arc});
    }
  }

  const RouteTracer& tracer_;
  const Fabric& fabric_;
  const Plant& plant_;
  const NetworkId id_;
  const Network& network_;
  const Forwarding& forwarding_;
  const bool between_gpus_;
  TracedRoute route_;
};

}  // namespace

int equal_next_hops(const Forwarding& forwarding, ArcId arc, DeviceId leaf) {
  // On a detour, the next hops towards the destination are not the ones in use.
  const auto equal = forwarding.next_hops(forwarding.fabric.tail(arc).device, leaf);
  const bool is_direct = !forwarding.fabric.networks[forwarding.network].valiant &&
                         std::ranges::find(equal, arc) != equal.end();
  return is_direct ? static_cast<int>(equal.size()) : 0;
}

TracedRoute RouteTracer::over_scale_up() const {
  if (const auto dead = dead_end_of(*this)) {
    return {.domain = "scale-up", .notes = {*dead}};
  }
  return {.domain = "scale-up", .hops = {scale_up_hop(cluster.fabric, from.gpu, to.gpu)}};
}

TracedRoute RouteTracer::over_network(const Plant& plant, NetworkId network, bool pxn) const {
  return over_network(plant, Forwarding(cluster.fabric, network, conditions), pxn);
}

TracedRoute RouteTracer::over_network(const Plant& plant, const Forwarding& forwarding,
                                      bool pxn) const {
  const std::string& name = cluster.fabric.networks[forwarding.network].name;
  if (const auto dead = dead_end_of(*this)) {
    return {.domain = name, .network = name, .notes = {*dead}};
  }
  return NetworkWalk(*this, plant, forwarding).walk(pxn);
}

}  // namespace railfab
