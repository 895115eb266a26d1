#pragma once
#include <string>

#include "analysis/study/comparison.h"
#include "front/report/format.h"

namespace railfab {

std::string format_comparison(const Comparison& comparison, Format format);

}  // namespace railfab
