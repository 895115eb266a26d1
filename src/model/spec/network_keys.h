#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// The keys that every network has.
Keys network_keys(NetworkSpec& network, const Catalog& catalog, const Supplies& supplies,
                  const Loader& load);

/// Checks the keys against each other, once all are read.
void complete_network(NetworkSpec& network, const Catalog& catalog, const Field& section);

Key backend_section(NetworkSpec& backend, const Catalog& catalog, const Supplies& supplies,
                    const Loader& load);

}  // namespace railfab
