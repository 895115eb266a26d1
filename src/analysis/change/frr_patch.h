// From one frr.conf to another, on a running FRR.
#pragma once
#include "analysis/evidence/device_state.h"

namespace railfab {

using FrrLines = std::vector<ConfigLine>;

/// Input for `vtysh -f`. The kernel's devices change between the two: FRR must let go of a VRF
/// before the kernel does, and forgets it only afterwards.
struct FrrPatch {
  std::string before;
  std::string after;
};
FrrPatch frr_patch(const FrrLines& from, const FrrLines& to);

/// `own`, with the ports, neighbours, VRFs and SIDs that only `other` has.
FrrLines widened(const FrrLines& own, const FrrLines& other);

/// Why the patch drops traffic, apart from what it does to single ports.
std::vector<std::string> frr_risks(const FrrLines& from, const FrrLines& to);

/// The line that drains the switch (RFC 8326). Nothing if it runs no BGP.
std::optional<ConfigLine> drain_line(const FrrLines& lines);

}  // namespace railfab
