#pragma once
#include <string>

#include "analysis/study/trace.h"
#include "front/report/format.h"

namespace railfab {

std::string format_trace(const Trace& trace, Format format);

}  // namespace railfab
