#pragma once
#include "analysis/study/failure_damage.h"

namespace railfab {

enum class Recovery { unaffected, recovers, isolates, splits };
constexpr auto kRecoveries = std::to_array<Named<Recovery>>({
    // No link is down.
    {"unaffected", Recovery::unaffected},
    // Every NIC still reaches every NIC that it did.
    {"recovers", Recovery::recovers},
    // Some NICs are out of reach, and the rest reach each other.
    {"isolates", Recovery::isolates},
    // Leaves with live hosts have no route to each other.
    {"splits", Recovery::splits},
});

/// The worst over all networks, by their own routing rules: a Clos never goes down and up again,
/// so it can split while its cables still hang together.
Recovery routing_recovery(const Fabric& fabric, const Conditions& conditions, const Damage& damage);

}  // namespace railfab
