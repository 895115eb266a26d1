#pragma once
#include <vector>

#include "core/text.h"
#include "plan/workload/schedule.h"

namespace railfab {

constexpr Bytes kLargestFlowFile{256 << 20};

struct Flow {
  GpuId source{};
  GpuId destination{};
  Bytes size;
  Microseconds start{};
};

/// CSV with the columns src, dst, bytes and, optionally, start_us.
std::vector<Flow> read_flows(const File& file, const Fabric& fabric, Warnings& warnings);

/// One stream for each flow, which must outlive the schedule. With `pxn`, a flow leaves by the NIC
/// on its receiver's rail.
Schedule flow_schedule(const Forwarding& forwarding, const std::vector<Flow>& flows, bool pxn,
                       int qps);

}  // namespace railfab
