#pragma once
#include "model/spec/keys.h"
#include "model/spec/spec.h"

namespace railfab {

Key reliability_section(ReliabilitySpec& reliability);

}  // namespace railfab
