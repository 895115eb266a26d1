#include "model/physical/cages.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/fabric/naming.h"

namespace railfab {
namespace {

// From this speed up, a cage that splits takes a twin-port module.
constexpr BitRate kTwinPortSpeed = gbps(800);

struct Seat {
  NetworkId network{};
  int cage = 0;
  CageShape shape;
  Plug plug;
};

Seat seat_of(const Spec& spec, const Fabric& fabric, ArcId arc) {
  const Endpoint& end = fabric.tail(arc);
  const Device& device = fabric.devices[end.device];
  Seat seat{.network = fabric.network_of(link_of(arc))};
  const Network& network = fabric.networks[seat.network];
  int ports = 1;
  if (device.tier > 0) {
    const SwitchSpec& model = network.tiers[device.tier - 1].model;
    ports = model.ports_per_cage;
    seat.shape.is_finned = model.takes_finned_modules && device.inside == kNoId<DeviceId>;
    seat.shape.lane_speed = model.lane_speed;
  } else if (seat.network == kBackend && fabric.server_ids().contains(end.device)) {
    ports = spec.servers.nics_per_cage;
  }
  // Planes split one port, but a dual-port NIC has two.
  const bool has_own_cage = device.tier == 0 && ports == 1 && network.planes == 1;
  const int legs = has_own_cage ? 1 : end.legs;
  seat.cage = has_own_cage ? end.port * end.legs + end.leg : end.port / ports;
  seat.shape.speed = fabric.speed(arc) * legs * ports;
  seat.plug.legs = static_cast<std::uint8_t>(legs);
  if (ports == 2) {
    seat.shape.connectors = 2;
    seat.plug.connector = end.port % 2;
  } else if (seat.shape.speed >= kTwinPortSpeed && legs % 2 == 0) {
    seat.shape.connectors = 2;
    seat.plug = {static_cast<std::uint8_t>(end.leg / (legs / 2)),
                 static_cast<std::uint8_t>(legs / 2)};
  }
  return seat;
}

ShapeId shape_id(IdVector<ShapeId, CageShape>& shapes, const CageShape& shape) {
  const auto known = std::ranges::find(shapes, shape);
  return known == shapes.end() ? shapes.add(shape) : id_at<ShapeId>(known - shapes.begin());
}

}  // namespace

CageDetails find_cages(const Spec& spec, const Fabric& fabric, Plant& plant, Warnings& warnings) {
  const std::size_t arcs = 2 * fabric.links.size();
  CageDetails details{.plugs = IdVector<ArcId, Plug>(arcs)};
  plant.cage_of = IdVector<ArcId, CageId>(arcs, kNoId<CageId>);
  std::optional<ArcId> mixed;
  for (const DeviceId device : fabric.devices.ids()) {
    Seat last{.network = kNoId<NetworkId>};
    for (const ArcId arc : fabric.arcs_from(device)) {
      if (fabric.is_internal(link_of(arc))) {
        continue;
      }
      const Seat seat = seat_of(spec, fabric, arc);
      if (seat.network != last.network || seat.cage != last.cage) {
        plant.cages.add({.number = seat.cage});
        details.shape_of.add(shape_id(details.shapes, seat.shape));
      } else if (seat.plug.legs != last.plug.legs && !mixed) {
        mixed = arc;
      }
      plant.cage_of[arc] = id_at<CageId>(plant.cages.size() - 1);
      details.plugs[arc] = seat.plug;
      last = seat;
    }
  }
  plant.cage_arcs = invert(plant.cage_of, plant.cages.size());
  if (mixed) {
    warnings.push_back(
        {"mixed_twin_port", spec.network_at(index_of(fabric.network_of(link_of(*mixed)))).where,
         fmt::format("the twin-port cage of {} has one port split and one whole, which no module "
                     "does",
                     printable(device_and_port(fabric, *mixed))),
         "choose servers_per_leaf or uplinks so that each side takes an even number of ports"});
  }
  return details;
}

}  // namespace railfab
