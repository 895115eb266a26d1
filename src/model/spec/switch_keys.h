#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// The catalogue's defaults, with no ports or speed.
SwitchSpec generic_switch(Technology technology, const Position& where, const Catalog& catalog);

/// A catalogue name, or a map of a switch's figures.
SwitchSpec read_switch(const Field& field, Technology technology, const Catalog& catalog);

/// Gives `read` the form of what `read_switch` takes.
KeyReader switch_form(const Catalog& catalog, KeyReader read);

/// Describes a switch in the catalogue.
Keys switch_entry_keys();

}  // namespace railfab
