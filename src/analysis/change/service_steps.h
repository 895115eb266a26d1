#pragma once
#include "analysis/change/device_steps.h"

namespace railfab {

bool is_service_file(std::string_view path);

/// For what serves the whole cluster: DHCP, each subnet's OpenSM, and nccl.env. A service whose
/// files only one side has is left out, since the other was rendered without its target.
ChangeSteps service_steps(const FileTexts& earlier, const FileTexts& later);

}  // namespace railfab
