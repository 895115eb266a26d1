#pragma once
#include "model/spec/keys.h"
#include "model/spec/monitoring_spec.h"

namespace railfab {

Key monitoring_section(MonitoringSpec& monitoring);

}  // namespace railfab
