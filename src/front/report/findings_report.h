#pragma once
#include <span>

#include "analysis/diagnose/finding.h"

namespace railfab {

/// More lines of a finding, each with its title. Empty ones are left out.
using FindingRemarks = std::vector<std::pair<std::string_view, std::string>>;

/// For a terminal: the first few, each with its evidence and fix.
std::string format_findings(std::span<const Finding> findings,
                            std::span<const FindingRemarks> remarks = {});

/// The technician's list; empty if no cable has to move.
std::string format_moves(std::span<const Finding> findings);

/// `gpu001:nic3`; empty for the cluster as a whole.
std::string finding_place(const Finding& finding);
std::string cost_text(const BandwidthCost& cost);
std::string move_text(const CableMove& move);

}  // namespace railfab
