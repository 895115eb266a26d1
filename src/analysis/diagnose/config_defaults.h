// Which differences between a rendered config and a running one nobody made by hand.
#pragma once
#include "analysis/diagnose/config_diff.h"

namespace railfab {

/// Passwords count only by whether they are there, and are not quoted.
ConfigDiff frr_drift(std::vector<ConfigLine> wanted, std::vector<ConfigLine> found, bool is_sonic);

/// Without what SONiC adds by itself, and the tables that have no bearing on forwarding.
ConfigDiff config_db_drift(std::span<const ConfigLine> wanted, std::span<const ConfigLine> found);

/// Without the management port and the system's own settings, unless they are rendered.
ConfigDiff nvue_drift(std::vector<ConfigLine> wanted, std::vector<ConfigLine> found);

}  // namespace railfab
