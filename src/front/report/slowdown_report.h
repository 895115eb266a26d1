#pragma once
#include "analysis/slowdown/slowdown.h"
#include "front/report/format.h"

namespace railfab {

struct SlowdownInputs {
  Timeline timeline;
  std::size_t series = 0;
  std::size_t jobs = 0;
};

std::string format_slowdown(const SlowdownDiagnosis& diagnosis, const SlowdownInputs& inputs,
                            Format format);

}  // namespace railfab
