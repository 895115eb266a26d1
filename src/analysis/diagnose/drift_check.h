#pragma once
#include "analysis/diagnose/config_diff.h"
#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/dossier.h"

namespace railfab {

/// Renders the switches' configs, and compares each with the latest running one in the dossier.
CheckResult check_drift(const Inquiry& inquiry, const Dossier& dossier, Progress& progress);

/// `file` is the name of the rendered one.
Finding drift_finding(const Inquiry& inquiry, DeviceId device, std::string_view file,
                      const ConfigDiff& diff);

}  // namespace railfab
