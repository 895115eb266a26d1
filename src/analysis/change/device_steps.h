// The steps of one device.
#pragma once
#include <set>

#include "analysis/change/change_plan.h"
#include "analysis/change/device_setup.h"

namespace railfab {

using ChangeSteps = std::vector<ChangeStep>;

/// Switches with no hosts of their own, which a drain empties.
struct IdleSwitches {
  /// Up to the phase `restore`: new ones, and those that either render drains.
  std::set<std::string> early;
  /// From the phase `retire` on: those that go, and those that the new render drains.
  std::set<std::string> late;
};

struct SetupChange {
  std::string name;
  DeviceSetup from;
  DeviceSetup to;
  /// A switch with no hosts of its own.
  bool is_transit = false;
  /// Whether each switch below it has another way up.
  bool has_detour = false;
  /// Whether, once it is drained, nothing that is done to it drops traffic.
  bool drain_suffices = false;
};

/// For a device that is in either render, or both.
ChangeSteps device_steps(SetupChange change, const IdleSwitches& idle);

/// Drains a running switch, or with `is_on` false ends its drain.
ChangeStep drain_step(const std::string& name, const DeviceSetup& setup, ChangeStep::Phase phase,
                      bool is_on);

/// Takes a device that has none of railfab's files to `setup`.
void write_installation(const DeviceSetup& setup, PatchScript& script);

}  // namespace railfab
