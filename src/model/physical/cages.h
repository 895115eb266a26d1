// Which links share a cage, and within it a connector.
#pragma once
#include "model/physical/plant.h"

namespace railfab {

/// What decides the module that fits a cage.
struct CageShape {
  BitRate speed;
  /// 2 for a twin-port module.
  int connectors = 1;
  bool is_finned = false;
  BitRate lane_speed;

  bool operator==(const CageShape&) const = default;
};

enum class ShapeId : std::uint32_t {};

/// How an arc leaves its cage.
struct Plug {
  std::uint8_t connector = 0;
  /// The links that its connector has room for.
  std::uint8_t legs = 1;
};

struct CageDetails {
  IdVector<ShapeId, CageShape> shapes;
  IdVector<CageId, ShapeId> shape_of;
  IdVector<ArcId, Plug> plugs;

  const CageShape& shape(CageId cage) const { return shapes[shape_of[cage]]; }
};

/// Fills in the plant's cages, still without modules.
CageDetails find_cages(const Spec& spec, const Fabric& fabric, Plant& plant, Warnings& warnings);

}  // namespace railfab
