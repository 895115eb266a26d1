// Rings in one, two or three dimensions. The points are switches with servers on them or, without
// a switch, the GPUs themselves, each with a router of its own.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/text.h"
#include "model/topology/builders.h"
#include "model/topology/ports.h"

namespace railfab {
namespace {

using Shape = std::vector<int>;

constexpr int kDefaultDimensions = 3;

std::int64_t points_in(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

// As near a cube as holds `points`; if `exact`, with none to spare.
Shape squarest_shape(int points, int dimensions, bool exact) {
  Shape shape;
  for (; dimensions > 0; --dimensions) {
    auto side = static_cast<int>(std::pow(points, 1.0 / dimensions) + 1e-9);
    while (exact && points % side != 0) {
      --side;
    }
    shape.push_back(side);
    points = divide_up(points, side);
  }
  return shape;
}

// The longest ring comes last, so that the two halves of the ranks meet at the narrowest cut.
Shape choose_shape(const TorusSpec& torus, int points, bool exact) {
  const auto& [given, where] = torus.shape;
  const int dimensions = torus.dimensions.value;
  if (!given.empty() && dimensions > 0 && std::ssize(given) != dimensions) {
    throw InputError({.where = where,
                      .cause = fmt::format("the shape does not have {} dimensions", dimensions),
                      .fix = "correct it, or remove dimensions"});
  }
  const int wanted = given.empty() ? dimensions : static_cast<int>(given.size());
  const Shape fitting = squarest_shape(points, wanted > 0 ? wanted : kDefaultDimensions, exact);
  Shape shape = given.empty() ? fitting : given;
  if (points_in(shape) < points || (exact && points_in(shape) != points)) {
    throw InfeasibleError(
        {.where = where,
         .cause = fmt::format("the shape has {}, and the cluster needs {}",
                              counted(points_in(shape), "point"), with_commas(points)),
         .fix = fmt::format("use 'shape: {}'", fmt::join(fitting, "x"))});
  }
  std::erase(shape, 1);
  std::ranges::sort(shape);
  return shape;
}

// A point's ports go plus, then minus, for each dimension in turn.
void cable_rings(NetworkDraft& draft, const PortGroup& ports, int parallel) {
  const Network& network = draft.network();
  for (int slot = 0; slot < std::ssize(network.switches); ++slot) {
    int stride = 1;
    int link = 0;
    for (const int side : network.shape) {
      const int next = slot + (slot / stride % side + 1 == side ? 1 - side : 1) * stride;
      for (const int last = link + parallel; link < last; ++link) {
        draft.fabric.links.add({ports.endpoint(network.switches[slot], link),
                                ports.endpoint(network.switches[next], link + parallel),
                                ports.speed});
      }
      link += parallel;
      stride *= side;
    }
  }
}

void add_switched_torus(NetworkDraft& draft) {
  const NetworkSpec& spec = draft.spec;
  const SwitchSpec& model = spec.switch_at(1);
  const int servers_per_switch = std::max(spec.torus.servers_per_switch.value, 1);
  PortGroup hosts = port_group(model, spec.nic_speed.value);
  hosts.links = servers_per_switch * spec.nics.value;
  Network& network = draft.network();
  network.shape = choose_shape(
      spec.torus, divide_up(draft.servers.max_count.value + node_slots(spec), servers_per_switch),
      false);

  // By default each neighbour gets the hosts' bandwidth, as far as the ports allow.
  const int neighbors = 2 * static_cast<int>(network.shape.size());
  const int room = (usable_ports(model) - hosts.ports()) / std::max(neighbors, 1);
  const int asked = spec.torus.links_per_neighbor.value;
  const int parallel = asked > 0 ? asked : std::clamp(room, 1, hosts.ports());
  if (const int needed = hosts.ports() + neighbors * parallel; needed > usable_ports(model)) {
    throw InfeasibleError(
        {.where = model.where,
         .cause =
             fmt::format("{} and {} to each of {} neighbours take {} ports, and the switch has {}",
                         counted(hosts.links, "NIC"), counted(parallel, "link"), neighbors, needed,
                         usable_ports(model)),
         .fix = "lower torus.servers_per_switch, links_per_neighbor or dimensions"});
  }
  const auto points = points_in(network.shape);
  draft.expect(points, std::min(points, kMostLinks) * (hosts.links + neighbors * parallel / 2));
  network.tiers = {{tier_role(1), model, static_cast<int>(points)}};
  network.host_links_per_leaf = hosts.links;
  for (int slot = 0; slot < points; ++slot) {
    draft.add_switch({.tier = 1, .slot = slot, .block = slot});
  }
  draft.add_nodes();
  draft.for_each_nic(draft.servers.count.value, [&](DeviceId host, int rail, int position) {
    draft.add_nic(host, rail,
                  std::array{hosts.endpoint(network.switches[position / hosts.links],
                                            position % hosts.links)});
  });
  cable_rings(draft, {model.speed.value, 1, hosts.ports()}, parallel);
}

void require_whole_torus(const NetworkDraft& draft, int links_per_gpu) {
  const ServerSpec& servers = draft.servers;
  if (servers.max_count.value != servers.count.value || node_slots(draft.spec) > 0) {
    throw InfeasibleError(
        {.where = servers.max_count.where,
         .cause = "a switchless torus has no port for anything but today's GPUs",
         .fix = "remove max_count, manager_ports and shared networks, or give it a switch"});
  }
  const auto& [nics, where] = draft.spec.nics;
  const int gpus = servers.gpus.value;
  if (draft.spec.nics_given && nics != 0 && nics != gpus && nics != gpus * links_per_gpu) {
    throw InfeasibleError(
        {.where = where,
         .cause = fmt::format("in this switchless torus each GPU has {} of its own",
                              counted(links_per_gpu, "link")),
         .fix = "remove servers.nics, or give the torus a switch"});
  }
}

void add_switchless_torus(NetworkDraft& draft) {
  Fabric& fabric = draft.fabric;
  Network& network = draft.network();
  network.shape = choose_shape(draft.spec.torus, fabric.gpu_count(), true);
  const int parallel = std::max(draft.spec.torus.links_per_neighbor.value, 1);
  const int links_per_gpu = 2 * static_cast<int>(network.shape.size()) * parallel;
  require_whole_torus(draft, links_per_gpu);
  draft.expect(0, std::int64_t{fabric.gpu_count()} * (links_per_gpu / 2 + 1));
  const BitRate link_speed = network.nic_speed;
  network.nics_per_server = fabric.servers.gpus;
  network.nic_speed = link_speed * std::max(links_per_gpu, 1);
  network.host_links_per_leaf = 1;
  network.tiers = {
      {"router",
       {.where = draft.spec.where, .ports = {links_per_gpu + 1}, .speed = {link_speed}},
       fabric.gpu_count()}};
  for (int slot = 0; slot < fabric.gpu_count(); ++slot) {
    const DeviceId server = fabric.server_of(id_at<GpuId>(slot));
    const int index = slot % fabric.servers.gpus;
    const DeviceId router =
        draft.add_switch({.name = fmt::format("{}/router{}", fabric.devices[server].name, index),
                          .tier = 1,
                          .slot = slot,
                          .block = slot,
                          .inside = server});
    draft.add_nic(server, index, std::array{Endpoint{router}});
  }
  const LinkId first_cabled = fabric.links.next_id();
  cable_rings(draft, {link_speed, 1, 1}, parallel);
  for (const ArcId arc : IdRange<ArcId>{upward(first_cabled), upward(fabric.links.next_id())}) {
    const int link = fabric.tail(arc).port - 1;
    fabric.port_names[arc] = fmt::format(
        "gpu{}{}{}{}", fabric.devices[fabric.tail(arc).device].slot % fabric.servers.gpus,
        "xyz"[link / parallel / 2], "pm"[link / parallel % 2], link % parallel);
  }
}

}  // namespace

void add_torus(NetworkDraft& draft) {
  draft.network().routing = RoutingRule::dimension_order;
  (draft.spec.switches.empty() ? add_switchless_torus : add_switched_torus)(draft);
}

}  // namespace railfab
