#pragma once
#include <map>

#include "model/spec/catalog.h"
#include "model/spec/hardware.h"

namespace railfab {

/// `units`, `watts` and `price`.
Keys figure_keys(Figures& figures);

/// The user's own hardware and prices. It is read before anything that names hardware.
void read_catalog_section(const Field& section, Catalog& catalog, Supplies& supplies,
                          const Loader& load);

/// The form of that section, given the keys of an entry of each kind that other tables read.
KeyReader catalog_form(std::map<std::string_view, Keys> entry_keys);

std::vector<std::string> entry_names(const Catalog& catalog, std::string_view kind);

/// Fills in the media and the estimates, once the catalogue is complete.
void read_supplies(const Catalog& catalog, const Position& where, Supplies& supplies);

/// A list of media, families of media, or `standard` for all that are not optional.
KeyReader into_media(MediaChoice& target, const Supplies& supplies);

}  // namespace railfab
