#pragma once
#include <string>
#include <string_view>

#include "model/fabric/fabric.h"

namespace railfab {

/// `leaf07`: numbered from 1, and padded so that all `total` of them sort in order.
std::string numbered_name(std::string_view prefix, int index, int total, int least_digits);

/// The lanes of a port, by which SONiC's names step. Where the catalogue does not say, those of the
/// usual module for its speed.
int lanes_per_port(const SwitchSpec& model);

/// The port that an arc leaves by: `swp5` or `swp5s1` on a switch, or under SONiC `Ethernet32` or
/// `Ethernet36`; `nic3`, `nic3p1` or `storage0` on a host.
std::string port_name(const Fabric& fabric, ArcId arc);

/// The same without the leg of a breakout: `swp5`, `Ethernet32` or `nic3`.
std::string port_name_without_leg(const Fabric& fabric, ArcId arc);

/// The `Endpoint::port` that a port's name stands for, unless a builder chose the name.
int port_number_in(const Fabric& fabric, DeviceId device, std::string_view name);

/// A name from a user's link list with anything but letters, digits, '-', '_' and '.' replaced,
/// for use as a host name or a folder.
std::string plain_name(std::string_view name);
std::vector<std::string> plain_names(const Fabric& fabric, std::span<const DeviceId> devices);

/// `leaf01:swp5`
std::string device_and_port(const Fabric& fabric, ArcId arc);

}  // namespace railfab
