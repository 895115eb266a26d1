#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// The `servers` section. Its `nics` and `nic_speed` describe the backend network.
Key servers_section(Spec& spec, const Catalog& catalog);

/// Describes a server in the catalogue.
Keys server_entry_keys();

}  // namespace railfab
