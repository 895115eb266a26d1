#pragma once
#include "analysis/evidence/device_state.h"

namespace railfab {

/// From the indented lines of `nv config show` or startup.yaml to its settings, each as
/// `name: value` or a bare name under its parents. Groups such as `swp1-4,7` are taken apart.
std::vector<ConfigLine> nvue_settings(const std::vector<ConfigLine>& lines);

}  // namespace railfab
