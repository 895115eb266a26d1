#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// `storage`, `frontend` or `management`. It is read after `servers` and `backend`.
Key side_network_section(std::string_view name, Spec& spec, const Catalog& catalog,
                         const Loader& load);

/// Describes such a section, or a preset in the catalogue.
Keys side_network_keys(const Catalog& catalog, const Supplies& supplies);

}  // namespace railfab
