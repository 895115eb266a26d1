#pragma once
#include <vector>

#include "model/spec/spec.h"

namespace railfab {

/// The variables that the model follows, at NCCL's defaults.
struct NcclSettings {
  /// Queue pairs for each connection.
  int qps = 1;
  /// Whether a GPU may send through another GPU's NIC, in rings and in send/receive.
  bool pxn = true;
  bool pxn_for_send_receive = true;
};

constexpr int kMostQueuePairs = 128;

/// A later variable overrides an earlier one. Warns of each that the model ignores.
NcclSettings read_nccl_settings(const std::vector<EnvironmentVariable>& variables,
                                Warnings& warnings);

}  // namespace railfab
