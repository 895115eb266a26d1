#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

Key network_section(std::string_view name, NetworkSpec& network, const Catalog& catalog);

}  // namespace railfab
