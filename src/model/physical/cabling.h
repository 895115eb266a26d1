#pragma once
#include "model/physical/part_shelf.h"

namespace railfab {

/// Fills in the plant's cables and its cages' modules. A module serves every link of its cage, so
/// each harness gets one medium: the cheapest that reaches along all of its links.
void choose_cables(const Spec& spec, const Fabric& fabric, const CageDetails& cages,
                   const IdVector<LinkId, Metres>& lengths, PartShelf& shelf, Plant& plant);

}  // namespace railfab
