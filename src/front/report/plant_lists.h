#pragma once
#include <string>

#include "model/physical/plant.h"

namespace railfab {

constexpr auto kPartKinds = std::to_array<Named<PartKind>>({
    {"server", PartKind::server},
    {"nic", PartKind::nic},
    {"switch", PartKind::network_switch},
    {"transceiver", PartKind::transceiver},
    {"cable", PartKind::cable},
    {"fibre", PartKind::fibre},
    {"shuffle-box", PartKind::shuffle_box},
    {"rack", PartKind::rack},
});

/// One row for each link, so for each leg of a cable that splits.
std::string cables_csv(const Spec& spec, const Fabric& fabric, const Plant& plant);
std::string bom_csv(const Plant& plant);

}  // namespace railfab
