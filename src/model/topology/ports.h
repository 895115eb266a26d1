// How one switch's ports are broken out and shared between down and up.
#pragma once
#include <optional>

#include "model/fabric/fabric.h"

namespace railfab {

/// A run of ports that all carry links of one speed.
struct PortGroup {
  BitRate speed;
  int legs = 1;
  int first_port = 0;
  int links = 0;

  int ports() const { return divide_up(links, legs); }
  Endpoint endpoint(DeviceId device, int link) const;
};

struct PortPlan {
  PortGroup down;
  PortGroup up;
};

int usable_ports(const SwitchSpec& model);

/// How many links of `speed` one port carries, if it can carry them.
std::optional<int> legs_at(const SwitchSpec& model, BitRate speed);

/// An empty group for links of `speed`. Throws if the switch has no such mode.
PortGroup port_group(const SwitchSpec& model, BitRate speed);

/// Sets both groups' link counts so that their bandwidths stand in `ratio`, on the most ports.
void split_by_ratio(PortPlan& plan, const SwitchSpec& model, const Located<Ratio>& ratio);

}  // namespace railfab
