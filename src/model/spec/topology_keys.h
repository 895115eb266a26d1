// The keys of a network that only some topologies use.
#pragma once
#include "model/spec/keys.h"
#include "model/spec/spec.h"

namespace railfab {

Keys clos_keys(ClosSpec& clos);
Key dragonfly_key(DragonflySpec& dragonfly);
Key torus_key(TorusSpec& torus);
Keys custom_keys(CustomSpec& custom, const Loader& load);

void require_one_per_tier(std::size_t items, const Field& field);

}  // namespace railfab
