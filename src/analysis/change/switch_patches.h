// SONiC and Cumulus Linux, whose configs are documents.
#pragma once
#include "analysis/change/traffic_facts.h"

namespace railfab {

/// Twice the depth of NVUE's tree.
constexpr int kDeepestConfig = 32;

/// Throws unless it is SONiC's tables of rows.
void require_config_db(const File& file);
TrafficFacts sonic_facts(const DeviceSetup& setup);
/// Whether `config apply-patch` can get from one to the other.
bool has_live_sonic_patch(const DeviceSetup& from, const DeviceSetup& to);
/// JSON patches (RFC 6902) for config_db.
void write_sonic_patch(const DeviceSetup& from, const DeviceSetup& to, PatchScript& script);

/// Keeps the tree that the file sets, and whether it drains the switch.
void read_cumulus_setup(const File& startup, DeviceSetup& setup);
TrafficFacts cumulus_facts(const DeviceSetup& setup);
void write_cumulus_patch(const DeviceSetup& from, const DeviceSetup& to, PatchScript& script);

/// For a rendered file that has been damaged since.
[[noreturn]] void refuse_damaged_file(Position where, const std::string& problem);

}  // namespace railfab
