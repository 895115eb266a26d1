#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// The whole spec's key table, bound to `spec`.
Keys spec_keys(Spec& spec, const Catalog& catalog, const Loader& load);

/// That table for those who only describe it: it reads nothing, and has the catalogue's keys too.
Keys spec_outline();

}  // namespace railfab
