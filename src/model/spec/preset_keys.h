// A preset is a set of a network's keys that are sold together.
#pragma once
#include "model/spec/catalog.h"
#include "model/spec/spec.h"

namespace railfab {

/// A network's section, laid over the preset that it names.
YamlNode with_preset(const Field& section, const Catalog& catalog, NetworkSpec& network);

/// `preset`, and the keys that it bundles but for the switch and its load balancing. They are read
/// after `technology`.
Keys preset_keys(NetworkSpec& network, const Catalog& catalog, const Supplies& supplies);

/// Describes a NIC in the catalogue.
Keys nic_entry_keys();

}  // namespace railfab
