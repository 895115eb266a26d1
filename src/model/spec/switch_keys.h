#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// A catalogue name, or a map of a switch's figures.
SwitchSpec read_switch(const Field& field, Technology technology, const Catalog& catalog);

}  // namespace railfab
