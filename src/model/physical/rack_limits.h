// What a chassis takes of a rack, and how much a rack has.
#pragma once
#include <string_view>

#include "model/fabric/fabric.h"

namespace railfab {

struct RackLoad {
  int units = 0;
  Watts power;
  /// The part of `power` that heats the air.
  Watts heat;

  RackLoad operator+(RackLoad other) const {
    return {units + other.units, power + other.power, heat + other.heat};
  }
  RackLoad operator*(int count) const { return {units * count, power * count, heat * count}; }
};

/// Nothing for a router inside a server.
IdVector<DeviceId, RackLoad> rack_loads(const Spec& spec, const Fabric& fabric);

class RackLimits {
 public:
  explicit RackLimits(const Spec& spec);

  int height() const { return height_; }
  bool hold(RackLoad load) const;
  /// Throws if `count` of `each` break a stated limit. Where no height is stated, a rack is as
  /// tall as they need.
  void require_room(RackLoad each, int count, std::string_view what) const;

 private:
  const SiteSpec& site_;
  int height_;
};

}  // namespace railfab
