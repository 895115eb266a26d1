#pragma once
#include <string>

#include "analysis/study/failures.h"
#include "front/report/format.h"

namespace railfab {

std::string format_failures(const Fabric& fabric, const FailureStudy& study, Format format);

}  // namespace railfab
