#pragma once
#include <string>

#include "plan/addressing/address_plan.h"

namespace railfab {

/// The most next hops that Debian's build of FRR installs for one route.
constexpr int kMostFrrPaths = 256;

/// A switch's frr.conf, for FRR 8.4 with zebra, bgpd and bfdd.
std::string render_frr(const Fabric& fabric, const AddressPlan& addresses, DeviceId switch_id);

}  // namespace railfab
