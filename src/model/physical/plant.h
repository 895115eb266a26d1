// The physical plant: where each chassis stands, the cables between them, and what they cost.
//
// A link cannot be ordered. Links end in cages; a cage holds a module or one end of an assembly;
// and a cable is what an installer pulls: a fibre between modules, or a whole copper or active
// assembly with all of its legs. Racks are laid out for `servers.max_count`, so growth moves
// nothing.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/fabric/fabric.h"
#include "model/physical/groups.h"

namespace railfab {

enum class RackId : std::uint32_t {};
enum class FeedId : std::uint32_t {};
enum class CageId : std::uint32_t {};
enum class CableId : std::uint32_t {};
/// A line of the bill of materials.
enum class PartId : std::uint32_t {};

struct Rack {
  std::string name;
  /// Each zone or site is a hall.
  int hall = 0;
  /// Numbered across halls.
  int row = 0;
  /// Its place along the row.
  int column = 0;
  /// These two are from the hall's door.
  Metres x;
  Metres y;
  /// In units.
  int height = 0;
  /// It runs while any one of them does.
  IdRange<FeedId> feeds;
  /// Of what is installed today; 0 in a rack that is kept for growth.
  int units = 0;
  /// The most that it draws, with a module in every cage.
  Watts power;
};

struct Mount {
  RackId rack = kNoId<RackId>;
  /// The lowest that it takes, from 1.
  int unit = 0;
  int height = 0;
};

struct Cage {
  /// What plugs into it; kNoId where that is the end of an assembly, or an RJ45 plug.
  PartId module = kNoId<PartId>;
  /// Its number on the device, from 0; on a host, within the network.
  int number = 0;
};

struct Cable {
  PartId part{};
  /// An index into `Spec::supplies.media`.
  int medium = 0;
  /// As ordered: a stock length.
  Metres length;
  /// Whether its fibres are regrouped on the way.
  bool is_shuffled = false;
  /// The cage at its end that does not split.
  CageId trunk{};
  /// For a fibre in a twin-port module, which of the two connectors.
  std::optional<std::uint8_t> connector;
};

enum class PartKind { server, nic, network_switch, transceiver, cable, fibre, shuffle_box, rack };

struct Part {
  PartKind kind{};
  /// As a price list names it.
  std::string name;
  std::string description;
  std::int64_t quantity = 0;
  std::int64_t spares = 0;
  /// These two are of one.
  Watts power;
  Dollars price;
  PriceBasis basis{};

  Dollars cost() const { return price * static_cast<double>(quantity + spares); }
};

struct PlantTotals {
  /// Switches, NICs, modules and cables, with their spares.
  Dollars network_cost;
  Watts network_power;
  /// Servers and racks.
  Dollars server_cost;
  Watts server_power;
  /// These two are of the network, over `site.years`.
  Dollars electricity;
  Dollars support;
  /// Whether any part of the network, or of the rest, has a price that the user did not give.
  bool has_placeholder_prices = false;
  bool has_placeholder_server_prices = false;

  Dollars network_cost_of_ownership() const { return network_cost + electricity + support; }
};

/// The links below a tier that joins zones or sites.
struct LongHaul {
  NetworkId network{};
  int tier = 0;
  /// Of the longest.
  Metres length;
  /// What one lossless port must hold while its pause crosses that link.
  Bytes port_headroom;
  /// Of the switch whose buffer falls shortest: what its long ports need, and what it has.
  Bytes switch_headroom;
  Bytes buffer;
};

struct Plant {
  IdVector<RackId, Rack> racks;
  IdVector<FeedId, std::string> feeds;
  /// A router inside a server has the server's.
  IdVector<DeviceId, Mount> mounts;

  IdVector<CageId, Cage> cages;
  /// The cage at each arc's tail; kNoId on an internal link.
  IdVector<ArcId, CageId> cage_of;
  Groups<CageId, ArcId> cage_arcs;

  IdVector<CableId, Cable> cables;
  /// kNoId for an internal link.
  IdVector<LinkId, CableId> cable_of;
  Groups<CableId, LinkId> cable_links;

  IdVector<PartId, Part> parts;
  PlantTotals totals;
  std::vector<LongHaul> long_hauls;

  /// 0 for an internal link.
  Metres length(LinkId link) const {
    return cable_of[link] == kNoId<CableId> ? Metres{} : cables[cable_of[link]].length;
  }
  /// One way, along the cable.
  Duration delay(LinkId link) const { return propagation_delay(length(link)); }
  /// The arcs that leave by the same cage as this one, itself included: what fails with one
  /// transceiver. Empty for an internal link.
  std::span<const ArcId> arcs_sharing_cage(ArcId arc) const {
    return cage_of[arc] == kNoId<CageId> ? std::span<const ArcId>{} : cage_arcs[cage_of[arc]];
  }
};

/// Throws InfeasibleError only for a limit that the spec states.
Plant plan_plant(const Spec& spec, const Fabric& fabric, Warnings& warnings);

}  // namespace railfab
