#pragma once
#include <string>

#include "analysis/study/prediction.h"
#include "front/report/format.h"

namespace railfab {

std::string format_prediction(const Prediction& prediction, Format format);

}  // namespace railfab
