#pragma once
#include "model/spec/hardware.h"
#include "model/spec/keys.h"

namespace railfab {

Key site_section(SiteSpec& site, const Supplies& supplies);

}  // namespace railfab
