// Spec to Fabric. Each topology is one builder and one row of the table in topology.cpp. Sizing
// is arithmetic on counts and comes first, so an impossible spec is refused before any graph
// exists.
#pragma once
#include "core/error.h"
#include "model/fabric/fabric.h"
#include "model/spec/spec.h"

namespace railfab {

Fabric build_fabric(const Spec& spec, Warnings& warnings);

}  // namespace railfab
