#pragma once
#include "analysis/adopt/adoption.h"
#include "front/report/format.h"

namespace railfab {

/// The paths are empty if nothing was written. The text is then the spec itself.
std::string format_adoption(const Adoption& adoption, const std::string& spec_path,
                            const std::string& links_path, Format format);

}  // namespace railfab
