#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// The whole spec's key table, bound to `spec`.
Keys spec_keys(Spec& spec, const Catalog& catalog, const Loader& load);

}  // namespace railfab
