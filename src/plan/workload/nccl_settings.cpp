#include "plan/workload/nccl_settings.h"

#include <fmt/core.h>

#include "core/quantity.h"

namespace railfab {

NcclSettings read_nccl_settings(const std::vector<EnvironmentVariable>& variables,
                                Warnings& warnings) {
  NcclSettings settings;
  for (const auto& variable : variables) {
    const auto& name = variable.name;
    const auto number = [&](int least, int most) {
      return static_cast<int>(parse_integer(variable.value, name, {least, most}));
    };
    if (name == "NCCL_IB_QPS_PER_CONNECTION") {
      settings.qps = number(1, kMostQueuePairs);
    } else if (name == "NCCL_PXN_DISABLE") {
      settings.pxn = number(0, 1) == 0;
    } else if (name == "NCCL_P2P_PXN_LEVEL") {
      settings.pxn_for_send_receive = number(0, 2) > 0;
    } else if (name == "NCCL_BUFFSIZE") {
      settings.buffer = {number(1 << 10, INT32_MAX)};
    } else {
      warnings.push_back({"ignored_variable", variable.value.where,
                          fmt::format("the prediction does not model {}", name)});
    }
  }
  return settings;
}

}  // namespace railfab
