// What a port's or a GPU's hardware shows at each sample, in base units: a gauge's value, or what
// a counter gained since the sample before.
#pragma once
#include "series/traffic.h"

namespace railfab::series {

std::vector<double> port_readings(const Story& story, const Traffic& traffic, const SignalRow& row,
                                  ArcId port);
std::vector<double> gpu_readings(const Story& story, const Traffic& traffic, const SignalRow& row,
                                 GpuId gpu);

}  // namespace railfab::series
